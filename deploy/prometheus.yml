scrape_configs:
  - job_name: matchline
    scrape_interval: 15s
    static_configs:
      - targets: ["localhost:7480"]
