package execute

import (
	"testing"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

const countedLoop = `define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}`

const throwing = "int main() { try { throw 1; } catch (int) { return 0; } }"

func TestExecuted(t *testing.T) {
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM}}
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	executed := func(language, text, ending string) uint64 {
		source := files.Input{Path: "program", Builtin: []byte(text)}
		bitcode := must.Get(session.Compile(t.Context(), source, language, "-emit-llvm", "-c"))(t)
		linker := Linker{Language: language}
		return must.Get(linker.Executed(t.Context(), session, bitcode, Behaviour{Ending: ending}))(t)
	}
	const success = "exited with status 0"
	if got := executed("ir", countedLoop, success); got != 1+4*1000+1 {
		t.Errorf("the loop executes %d", got)
	}
	if got := executed("ir", countedLoop, "exited with status 1"); got != 0 {
		t.Errorf("a program that behaves otherwise executes %d", got)
	}
	if executed("c++", throwing, success) == 0 {
		t.Error("a program with a landing pad is not counted")
	}
}
