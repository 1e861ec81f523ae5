# The study that docs/benchmarks.md reports. `make study` assembles the corpus and runs it.
# All else is as in examples/passes/study.yaml.
build_dir: ../bin/corpus
budgets: [10, 50]
