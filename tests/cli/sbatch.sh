# Stands in for sbatch: does each task of an array at once, and loses one of the first array.
for word; do
    case $word in --array=0-*) last=${word#*0-} ;; esac
    script=$word
done
for task in $(seq 0 "$last"); do
    [ "$task" = 1 ] && mkdir lost 2>/dev/null && continue
    SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2
done
echo "7;cluster"
