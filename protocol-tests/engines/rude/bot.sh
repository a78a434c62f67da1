# Bids its first argument, and waits while the file that its second names exists.
while IFS= read -r line; do
    case $line in
    name\?) echo bidder ;;
    go)
        while [ -e "$2" ]; do sleep 0.02; done
        printf '\n@aside\n%s\n' "${1:-1}"
        ;;
    bye) exit ;;
    esac
done
