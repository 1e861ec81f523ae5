// Package research measures and predicts how LLVM's optimisation passes interact. It holds the jobs of
// `irsift passes graph`, `pair`, `train` and `predict`, each in a file named *_job.go.
//
// All of them get their measurements from a Survey, which applies every ordered pair of passes to each program:
//
//	survey.go   loads the programs, and takes them through the next two steps in batches
//	stage.go    runs the start of the -O2 pipeline on each, and computes its features
//	matrix.go   runs every pass and every pair, and collects the counts in a graph.Matrix
//	apply.go    is the unit of work of both steps: some pipelines, applied to one program in a worker
//	failure.go  turns a crash or a hang of LLVM into a finding
//
// Package graph turns a matrix into interactions, and overview.go shows those in report.html.
package research
