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
	return build(ctx, host, toolkit, "program.cpp", "-O1")
}

// A Part builds one of the driver's objects.
type Part func(context.Context, *toolchain.Host, frontend.Toolkit) ([]byte, error)

// DriverParts returns those that LinkDriver needs. They are cached, so a caller can build them beside its own files.
func DriverParts(toolkit frontend.Toolkit) []Part {
	if toolkit.Torch.Root == "" {
		return []Part{buildDriver}
	}
	return []Part{buildDriver, buildTorch}
}

// buildDriver returns the object that has the runtime, and a main that calls launchers.
func buildDriver(ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit) ([]byte, error) {
	return build(ctx, host, toolkit, "driver.cpp")
}

// buildTorch returns the object that gives the driver its tensors, and a libtorch its CUDA back end.
func buildTorch(ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit) ([]byte, error) {
	torch := toolkit.Torch
	flags := append(torch.LibraryFlags(), "-O1", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE", "-DIRSIFT_TORCH="+torch.Version,
		"-w") // since what it overrides differs between versions
	return build(ctx, host, toolkit, "torch.cpp", flags...)
}

func build(
	ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit, main string, flags ...string,
) ([]byte, error) {
	flags = append(flags,
		"-isystem", toolkit.Include, "-DIRSIFT_TOOLKIT="+toolkit.Release(), // which the cache must tell apart
		"-fno-c++-static-destructors", "-Wno-missing-field-initializers", "-Wno-deprecated-declarations")
	return host.BuildRuntime(ctx, []fs.FS{device.Runtime, cpu.Runtime, sources}, "runtime/"+main, flags...)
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
	return withHeader(i.Source, body.Bytes()), nil
}

// Placeholder returns an image that has only the file's path, with which its two sides can compile at once.
func Placeholder(source frontend.Source) []byte { return withHeader(source, []byte(source.Path)) }

func withHeader(source frontend.Source, body []byte) []byte {
	header := imageHeader{Capability: uint32(source.Capability()), IsRelocatable: source.IsRelocatable()}
	header.Size = uint64(binary.Size(header) + len(body))
	encoded, _ := binary.Append(nil, order, header) // its size is fixed
	return append(encoded, body...)
}

func bodyOf(image []byte) []byte { return image[min(binary.Size(imageHeader{}), len(image)):] }

func decodeImage(encoded []byte) (image Image, err error) {
	err = gob.NewDecoder(bytes.NewReader(bodyOf(encoded))).Decode(&image)
	return image, err
}
