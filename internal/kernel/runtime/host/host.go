// Package host is the CUDA runtime of a whole program. Its C++ is linked into the program, and runs each kernel on
// the CPU device. Its Go links that, and reads what the program sends to irsift.
package host

import (
	"bytes"
	"context"
	"embed"
	"encoding/binary"
	"encoding/gob"
	"io/fs"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed runtime
var sources embed.FS

// SocketVariable names the socket at which a program finds irsift.
const SocketVariable = "IRSIFT_PROGRAM_SOCKET"

// BuildRuntime returns the runtime's object. It depends on the toolkit, whose structs it fills.
func BuildRuntime(ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit) ([]byte, error) {
	return host.BuildRuntime(ctx, []fs.FS{device.Runtime, cpu.Runtime, sources}, "runtime/runtime.cpp",
		"-isystem", toolkit.Include, "-DIRSIFT_TOOLKIT="+toolkit.Release(), // which the cache must tell apart
		"-O1", "-fno-c++-static-destructors", "-Wno-missing-field-initializers", "-Wno-deprecated-declarations")
}

// An Image is the device code of one file, as its object holds it in place of a fat binary.
type Image struct {
	Bitcode []byte
	Source  frontend.Source
	Dir     string // that the paths in its debug information start from
	Toolkit frontend.Toolkit
}

// imageHeader is the runtime's Module::Header.
type imageHeader struct {
	Size          uint64
	Capability    uint32
	IsRelocatable bool
	_             [3]byte
}

// Encode returns the image's bytes.
func (i Image) Encode() ([]byte, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(i); err != nil {
		return nil, err
	}
	header := imageHeader{Capability: uint32(i.Source.Capability()), IsRelocatable: i.Source.IsRelocatable()}
	header.Size = uint64(binary.Size(header) + body.Len())
	encoded, err := binary.Append(nil, order, header)
	return append(encoded, body.Bytes()...), err
}

func decodeImage(encoded []byte) (image Image, err error) {
	body := encoded[min(binary.Size(imageHeader{}), len(encoded)):]
	err = gob.NewDecoder(bytes.NewReader(body)).Decode(&image)
	return image, err
}
