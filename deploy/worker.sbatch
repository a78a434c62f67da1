#!/bin/sh
# A Matchline worker as a Slurm job. Its arguments go to `matchline worker`, and the job inherits the token:
#
#   export MATCHLINE_WORKER_TOKEN=...
#   sbatch --array=1-10 deploy/worker.sbatch --server HOST --tls --fingerprint SHA256
#
# `scancel --batch --signal=TERM JOB` lets it finish its matches. After a plain `scancel` they are played again.
#
#SBATCH --job-name=matchline-worker
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
# Each CPU is a whole physical core, so that no other job slows a bot down.
#SBATCH --hint=nomultithread
# A slot may hold memory_megabytes and disk_megabytes, and the worker has a cache of 256 MiB.
#SBATCH --mem-per-cpu=1G
#SBATCH --time=12:00:00
# Five minutes before the time limit, the worker alone is told to take no more work.
#SBATCH --signal=B:TERM@300
#SBATCH --requeue

exec matchline worker --slots "$SLURM_CPUS_PER_TASK" "$@"
