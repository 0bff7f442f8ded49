#!/usr/bin/env bash
# What mpitime adds to MPI calls and to whole programs, beside each peer that the loader finds, as
# through LD_LIBRARY_PATH. It runs where ./dev bench has built its programs.
set -euo pipefail
export LC_ALL=C
rounds=${1:-3}
programs=$PWD
mkdir -p bench-peers
cd bench-peers
rm -f ./*

# A search for absent network devices would only add to the noise.
export OMPI_MCA_mtl=^ofi,psm,psm2 OMPI_MCA_btl=^ofi,openib,uct,tcp

declare -A libraries=([GPTL]=libgptl.so [Caliper]=libcaliper.so [IPM]=libipm.so [mpiP]=libmpiP.so)
# Each counts and times every MPI call and writes its report, in its cheapest way. The first two are mpitime.
declare -A launchers=(
    [basic]='mpitime --detail basic mpirun -n 2'
    [full]='mpitime --detail full mpirun -n 2'
    [Caliper]='mpirun -n 2 -x LD_PRELOAD=libcaliper.so -x CALI_CONFIG=runtime-report,profile.mpi'
    [IPM]='mpirun -n 2 -x LD_PRELOAD=libipm.so -x IPM_REPORT=full -x IPM_LOG=none'
    [mpiP]='mpirun -n 2 -x LD_PRELOAD=libmpiP.so -x MPIP=-k0'
)

is_installed() {
    "$programs/bench-peer_regions" "$1" || {
        echo "$1 is not installed, so it is left out."
        return 1
    }
}

tools=(basic full)
for tool in GPTL Caliper IPM mpiP; do
    ! is_installed "${libraries[$tool]}" || tools+=("$tool")
done
jobs=(messages)
! is_installed liblammps.so.0 || jobs+=(lammps)

# keep TOOL SIGN COMMAND...: keeps the figures that the command prints. A tool that recorded nothing
# would be flattered, so its report must have the sign.
keep() {
    rm -f ./*.mpiP
    "${@:3}" </dev/null >report.txt 2>&1 || { cat report.txt && exit 1; }
    grep -qs "$2" report.txt ./*.mpiP || { echo "bench: $1 did not report $2" && exit 1; }
    sed -nE "s/^[a-z_]+ -?[0-9]+\.[0-9]{6}\$/$1 &/p" report.txt >>figures.txt
}

for ((round = 0; round < rounds; round++)); do
    for tool in "${tools[@]}"; do
        case $tool in
        basic) keep "$tool" multigrid mpitime --detail basic "$programs/bench-calls" brief ;;
        GPTL) keep "$tool" region "$programs/bench-peer_regions" libgptl.so GPTL ;;
        Caliper) CALI_CONFIG=runtime-report keep "$tool" multigrid \
            mpirun -n 1 "$programs/bench-peer_regions" libcaliper.so Caliper ;;
        esac
        read -ra launcher <<<"${launchers[$tool]:-}"
        ((${#launcher[@]})) || continue
        for job in "${jobs[@]}"; do
            [[ $tool$job == fulllammps ]] || # detail.sh has that, with the samples
                keep "$tool" 'Send\|Recv' "${launcher[@]}" "$programs/bench-$job"
        done
        keep "$tool" job "$programs/bench-job" "mpirun -n 2 $programs/bench-empty" \
            "${launchers[$tool]} $programs/bench-empty"
    done
done

sort -k1,2 -k3g figures.txt | awk -v names="${tools[*]}" '
    { values[$1, $2, counts[$1, $2]++] = $3 }
    function median(tool, key) { return values[tool, key, int(counts[tool, key] / 2)] }
    function judge(tool, key, target,    least, most) {
        least = values[tool, key, 0]
        most = values[tool, key, counts[tool, key] - 1]
        if (!target || !counts[tool, key]) return
        printf "  %s: target %.3g %s", tool, target, most <= target ? "met" : (least > target ? "MISSED" \
            : sprintf("UNDECIDED, from %.2f to %.2f", least, most))
    }
    function row(label, key, for_basic, for_full,    i) {
        if (!counts["basic", key]) return
        printf "%-44s", label
        for (i = 1; i <= count; i++) {
            printf "%9s", counts[tools[i], key] ? sprintf("%.2f", median(tools[i], key)) : "-"
        }
        judge("basic", key, for_basic)
        judge("full", key, for_full)
        print ""
    }
    END {
        count = split(names, tools)
        printf "%-44s", ""
        for (i = 1; i <= count; i++) printf "%9s", tools[i]
        print ""
        row("clocked region, x floor", "region")
        row("the same with a run-time name, x floor", "made_name")
        row("added to MPI_Test, x floor", "test", 1.5, 0.8)
        row("added to MPI_Allreduce, x floor", "reduce", 1.5, 0.7 * median("IPM", "reduce"))
        row("added to each call of an exchange, x floor", "exchange", 1.5, 0.7 * median("IPM", "exchange"))
        row("added to MPI_Scan, a rarer call, x floor", "scan", 1.5, 0.7 * median("IPM", "scan"))
        row(sprintf("added to a ping-pong of %.0f ns one way, ns", median("basic", "latency")),
            "ping_pong", 0, 0.7 * median("IPM", "ping_pong"))
        row("added to the steps of LAMMPS, %", "lammps", 0.5)
        row(sprintf("added to an empty job of %.0f ms, ms", median("basic", "bare_job")), "job",
            median("mpiP", "job"), median("IPM", "job"))
        row("added to its MPI_Init, ms", "init")
        row("added to its largest rank, MB", "memory", 2, 4)
    }'
