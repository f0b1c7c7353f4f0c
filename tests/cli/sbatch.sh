# Stands in for sbatch: does each task of an array at once, loses one of the first array, and takes
# three tasks at most.
for word; do
    case $word in --array=0-*) last=${word#*0-} ;; esac
    script=$word
done
if [ "$last" -ge 3 ]; then
    touch limited
    echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
    exit 1
fi
for task in $(seq 0 "$last"); do
    [ "$task" = 1 ] && mkdir lost 2>/dev/null && continue
    SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2
done
echo "7;cluster"
