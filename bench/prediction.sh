#!/usr/bin/env bash
# Runs each program of prediction.c in full and under the virtual timer, and under SimGrid if that is
# installed. It needs mpitime on PATH and PKG_CONFIG_PATH, and leaves its files in this folder.
set -euo pipefail
export LC_ALL=C
source=$(dirname "$0")/prediction.c
rounds=${1:-3}
tries=${2:-3} # to get a run that nothing else disturbs

# A search for absent network devices would be most of a predicting run.
export OMPI_MCA_mtl=^ofi,psm,psm2 OMPI_MCA_btl=^ofi,openib,uct,tcp

read -ra flags <<<"$(pkg-config --cflags --libs mpitime)"
"${MPICC:-mpicc}" -O2 -o bench-prediction "$source" "${flags[@]}"
tools=(mpitime)
if command -v smpirun >/dev/null; then
    tools+=(SimGrid)
    smpicc -O2 -DSIMGRID -o bench-prediction-simgrid "$source"
    # Two hosts as fast as this one, with links about as fast as its shared memory.
    cat >bench-platform.xml <<'END'
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="two" prefix="n" suffix="" radical="0-1" speed="1Gf" bw="10GBps" lat="0.1us"/>
</platform>
END
else
    echo "smpirun is not installed (Debian: libsimgrid-dev), so SimGrid is left out."
fi

# The processor time that this machine has given to anything but our children, in clock ticks.
others() {
    awk 'NR == 1 { ours = $16 + $17 } $1 == "cpu" { print $2 + $3 + $4 + $9 - ours }' \
        "/proc/$$/stat" /proc/stat
}

# run TOOL PROGRAM: prints the seconds that the program gives, and those that the command takes.
# Fails if other work took more than a twentieth of a core meanwhile.
run() {
    local before start seconds
    before=$(others) start=$EPOCHREALTIME
    case $1 in
    full) seconds=$(mpirun -n 2 ./bench-prediction "$2") ;;
    mpitime) seconds=$(mpitime -q --timer virtual mpirun -n 2 ./bench-prediction "$2" \
        2>bench-prediction.log) ;;
    SimGrid) seconds=$(smpirun -np 2 -platform bench-platform.xml --cfg=smpi/host-speed:1Gf \
        --log=root.thres:error ./bench-prediction-simgrid "$2") ;;
    esac </dev/null || exit
    awk -v seconds="$seconds" -v start="$start" -v end="$EPOCHREALTIME" \
        -v others="$(($(others) - before))" -v hertz="$(getconf CLK_TCK)" \
        'BEGIN { print seconds, end - start; exit (others - 3) / hertz > (end - start) / 20 }'
}

# median TOOL COLUMN
median() {
    cut -d' ' -f"$2" "bench-prediction-$1.txt" | sort -g | sed -n "$((rounds / 2 + 1))p"
}

printf '%-10s %-8s %9s %10s %7s %9s %8s\n' program by 'full run' predicted error 'real time' 'of full'
for program in stencil allreduce pipeline; do
    rm -f bench-prediction-*.txt
    busy=0
    for ((round = 0; round < rounds; round++)); do
        for tool in full "${tools[@]}"; do
            for ((try = 1; try <= tries; try++)); do
                run "$tool" "$program" >bench-prediction-last.txt && break
            done
            ((try <= tries)) || busy=1
            cat bench-prediction-last.txt >>"bench-prediction-$tool.txt"
        done
    done
    for tool in "${tools[@]}"; do
        echo "$program $tool $(median full 1) $(median "$tool" 1) $(median full 2) $(median "$tool" 2)"
    done | awk '{
        error = 100 * ($4 / $3 - 1)
        share = 100 * $6 / $5
        printf "%-10s %-8s %7.2f s %8.2f s %+6.1f%% %7.2f s %7.1f%%", $1, $2, $3, $4, error, $6, share
        met = error >= -5 && error <= 5 && share <= 10
        print $2 == "mpitime" ? "  targets 5%, 10% " (met ? "met" : "MISSED") : ""
    }'
    ((!busy)) || echo "  The machine was busy with other work, so these figures are not to be trusted."
done
