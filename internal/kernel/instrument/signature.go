package instrument

import (
	"encoding/json"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// SignatureAttribute holds a Signature as JSON, on a kernel of Triton's. Its debug information has only lines.
const SignatureAttribute = "irsift-signature"

// A Signature describes such a kernel.
type Signature struct {
	Kernel abi.Kernel
	// Passed has the position among the kernel's parameters of each of the function's. Any further ones are null.
	Passed []int
}

func signatureOf(fn llvm.Value) (s Signature, exists bool) {
	err := json.Unmarshal([]byte(fn.StringAttribute(SignatureAttribute)), &s)
	return s, err == nil
}
