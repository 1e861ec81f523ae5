# libLLVM is loaded at run time, so the binary needs no C toolchain.
export CGO_ENABLED := 0
# Packages must not name the folder that they were built in, and the other goals then share their compiled code.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build demo test-quick test lint dist check-install bench fuzz model portfolio study gpu-check

build:
	go build -o bin/irsift ./cmd/irsift

demo: build
	scripts/setup.sh demo
	scripts/cuda-headers.sh
	bin/irsift demo

test-quick:
	scripts/setup.sh demo
	go test -short ./...

# These sample litmus programs natively, which needs the cores to itself.
SAMPLING := /internal/(cli|litmus/native)$$
test:
	scripts/setup.sh test
	scripts/cuda-headers.sh
	scripts/newest-llvm.sh
	scripts/libtorch.sh
	scripts/triton.sh
	go test -p 1 -timeout 20m $$(go list ./... | grep -E '$(SAMPLING)')
	go test -timeout 20m $$(go list ./... | grep -Ev '$(SAMPLING)')

lint:
	scripts/setup.sh lint
	scripts/lint.sh

ARCHITECTURES ?= amd64 arm64
dist:
	rm -rf dist
	scripts/dist.sh dist $(ARCHITECTURES)

check-install: ARCHITECTURES = $(shell go env GOARCH)
check-install: dist
	scripts/check-install.sh dist/*_$$(go env GOARCH).deb

bench:
	scripts/setup.sh test
	scripts/bench.sh

FUZZ_TIME ?= 30s
fuzz:
	scripts/fuzz.sh $(FUZZ_TIME)

bin/corpus:
	rm -rf $@.new
	mkdir -p bin
	scripts/corpus.sh $@.new
	mv $@.new $@

model: build bin/corpus
	bin/irsift passes train -p bin/corpus --seed 1 --output internal/passes/research/predict/builtin.json.gz

portfolio: build bin/corpus
	scripts/portfolio.sh bin/irsift bin/corpus internal/passes/tune/portfolio.json

study: build bin/corpus
	bin/irsift passes study scripts/study.yaml --seed 1

# A folder to copy to a machine with a GPU, which needs no Go or clang.
GPU_ARCH ?= sm_80
gpu-check:
	scripts/setup.sh demo
	scripts/cuda-headers.sh
	rm -rf bin/gpu-check
	scripts/pack-gpu-check.sh bin/gpu-check $(GPU_ARCH)
