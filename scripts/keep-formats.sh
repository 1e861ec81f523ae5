#!/bin/sh
# Usage: keep-formats.sh IRSIFT ARCHIVE
# Packs a small sample of all that irsift stores. Later versions must open it, so an
# archive is never made again: a new format gets a new one, and a transcript beside stored.txtar.
set -eu
irsift=$(realpath "$1") archive=$(realpath "$2")
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$checkout"/examples/kernel/tile_reverse.* "$checkout/examples/passes/queens.c" .
cp "$checkout/internal/litmus/lower/testdata/canonicalize_breaks_capture.mlir" capture.mlir

campaign() {
	folder=$1
	shift
	"$irsift" "$@" --seed 1 --campaign-dir "$folder" || [ $? = 1 ]
}

"$irsift" kernel build tile_reverse.cu --manifest tile_reverse.yaml --cuda-path none --output target
campaign kernel kernel fuzz target --runs 200
"$irsift" report kernel --accept baseline.txt

cp "$checkout/examples/kernel/programs/short_allocation.cu" "$checkout"/examples/kernel/launchers/short_scratch.* .
campaign program kernel run short_allocation.cu
campaign launcher kernel fuzz short_scratch.cu --manifest short_scratch.yaml --runs 500
cp "$checkout"/examples/kernel/triton/unmasked_bias.* .
campaign triton kernel fuzz unmasked_bias.py --manifest unmasked_bias.yaml --cuda-path none --runs 5

campaign litmus litmus run store_buffering --oracle exact --iter 1
campaign reduced litmus reduce capture.mlir
cp "$checkout/examples/litmus/programs/running_maximum.c" .
campaign whole litmus run running_maximum.c
campaign hunted litmus hunt --language c --programs 12

printf 'version: 1\npasses: [sroa, {name: tidy, pipeline: "simplifycfg,adce"}, gvn]\n' >passes.yaml
cat >plan.yaml <<END
version: 1
corpus: [arena, calendar, dice, heat, matrix, queens]
passes: [sroa, instcombine, simplifycfg]
stages: [0]
trees: 10
methods: [own-graph, greedy]
budgets: [1]
seeds: 1
hypotheses: [{name: H, search: {method: own-graph, against: greedy, budget: 1}, effect: 0.99}]
END
campaign tuned passes tune queens.c --budget 10
cp -r "$checkout/examples/firmware" .
campaign image passes tune --build "make -sB -C firmware CC='$irsift cc clang-22'" --check 'make -s -C firmware test' \
	--image firmware/build/firmware.elf --budget 60 --output firmware/irsift-tuning.json
rm -r firmware/build
campaign scratch/portfolio passes portfolio queens.c --budget 8 --output portfolio.json
campaign scratch/model passes train --passes passes.yaml --stages 0 --trees 10 --output model.json.gz
campaign scratch/study passes study plan.yaml
mkdir study
cp scratch/study/data.json study
rm -r scratch ./*/report.html
tar -czf "$archive" --owner 0 --group 0 --sort name -- *
