# The plan of OptGraph's study. Any other plan takes from this one what it leaves out.
version: 1

# Files, folders and built-in programs, or with build_dir a compilation database.
# Paths are relative to the plan. With neither, the corpus is all the built-in programs.
corpus: []
build_dir: ""
flags: []
frontend: O1

passes: [] # as in a file for --passes; none means the default 22
stages: [0, 10, 15, 22, 29]
trees: 2000
methods: [] # none means all
budgets: [10, 50, 200] # evaluations
seeds: 5
run_time: false
executed: false # count the instructions that each program executes

test: signed-rank # one-sided
correction: holm
alpha: 0.05

hypotheses:
  - name: H1
    claim: The program's own graph orders passes better than the mean graph of the others
    search: {method: own-graph, against: mean-graph, budget: 10}
    effect: 0.98 # the ratio of instructions, at most
  - name: H2
    claim: Interactions change between stage 0 and stage 15
    change: {from: 0, to: 15}
    effect: 0.5 # the median Spearman correlation, at most
  - name: H3
    claim: The model predicts an unseen program better than the mean graph
    prediction: {stage: 0}
    effect: 0.1 # residual R², at least
  - name: H4
    claim: Predicting again at each state beats the best other method
    search: {method: repredict, against: best-other, budget: 10}
    effect: 0.98
