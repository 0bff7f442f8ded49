#!/usr/bin/env bash
# How true the sampled functions are, and what full detail costs. It runs where ./dev bench has built
# its programs. With OPENFOAM_CASE set to a case that is decomposed for 2 ranks, it also runs icoFoam.
# shellcheck disable=SC2016
set -euo pipefail
export LC_ALL=C OMPI_MCA_mtl=^ofi,psm,psm2 OMPI_MCA_btl=^ofi,openib,uct,tcp

# row LABEL FIGURE [TARGET]
row() {
    awk -v label="$1" -v figure="$2" -v target="${3:-0}" 'BEGIN {
        printf "%-60s%9.2f", label, figure
        print target ? sprintf("  target %g %s", target, figure * figure <= target * target ? "met" : "MISSED") : ""
    }'
}

# error NAME TRUTH: of the time of the function whose name has NAME, with its callees, in percent.
error() {
    jq --arg name "$1" --argjson truth "$2" \
        '100 * (first(.functions[] | select(.name | contains($name))).time.mean / $truth - 1)' detail.json
}

mpitime -q -o detail.json mpirun -n 2 ./bench-hot mix 100 >/dev/null
rounds=$(jq '1000 / (.job.phases.compute + .job.phases.mpi) | floor' detail.json) # for 10 s
for sampler in perf cputime; do
    mpitime -q --sampler "$sampler" -o detail.json mpirun -n 2 ./bench-hot mix "$rounds" >detail.txt
    for name in heavy folded_in uneven; do
        row "error of $name, by $sampler, %" "$(error "$name" "$(jq -s "map(.$name) | add / 2" detail.txt)")" 5
    done
done

sed 's/^run.*/run 20000/' /usr/share/lammps/examples/melt/in.melt >detail.in
mpitime -q -o detail.json mpirun -n 2 lmp -log none -in detail.in >detail.txt
row "error against LAMMPS's Pair, %" "$(error PairLJCut::compute "$(awk '$1 == "Pair" { print $5 }' detail.txt)")" 5
row "error against LAMMPS's Neigh, %" "$(error Neighbor::build "$(awk '$1 == "Neigh" { print $5 }' detail.txt)")" 5
row "the end of that job, ms" "$(jq '.job.overhead.report * 1000' detail.json)"

row "added to the steps of LAMMPS, %" "$(mpitime -q mpirun -n 2 ./bench-lammps 12 | cut -d' ' -f2)" 0.7
row "the same at the rate of its first 10 s, %" "$(mpitime -q --sample-rate 199 mpirun -n 2 ./bench-lammps 0 | cut -d' ' -f2)"

if [[ -n ${OPENFOAM_CASE:-} ]]; then
    mpitime -q -o detail.json mpirun -n 2 icoFoam -parallel -case "$OPENFOAM_CASE" >/dev/null
    row "the end of an OpenFOAM job, ms" "$(jq '.job.overhead.report * 1000' detail.json)" 300
fi
rm detail.{json,txt,in}
