package worker

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// An Attachment passes bytes to a worker through shared memory.
// Encoding them in the request and sending that through a pipe would copy them several times.
type Attachment struct {
	Path string
	Size int
}

// Attach holds the bytes for the worker, until it is called again.
func (p *Process) Attach(content []byte) (a Attachment, err error) {
	if len(content) > maxFrame {
		return a, fmt.Errorf("an attachment of %d bytes is over the limit of %d", len(content), maxFrame)
	}
	if p.attached == nil {
		if err := p.mapAttachments(); err != nil {
			return a, err
		}
	}
	size := copy(p.attached, content)
	return Attachment{Path: pathForChild(p.attachedFile), Size: size}, nil
}

func (p *Process) mapAttachments() (err error) {
	if p.attachedFile, err = newMemoryFile("attachment"); err != nil {
		return err
	}
	if err := p.attachedFile.Truncate(maxFrame); err != nil { // only what is touched costs memory
		return err
	}
	p.attached, err = unix.Mmap(int(p.attachedFile.Fd()), 0, maxFrame, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return err
}

// attached is a worker's view of its parent's attachments.
var attached struct {
	sync.Once
	memory []byte
	err    error
}

// Bytes returns the content, in a worker. It lasts until the request is answered.
func (a Attachment) Bytes() ([]byte, error) {
	attached.Do(func() {
		var file *os.File
		file, attached.err = os.Open(a.Path)
		if attached.err == nil {
			defer file.Close()
			attached.memory, attached.err = unix.Mmap(int(file.Fd()), 0, maxFrame, unix.PROT_READ, unix.MAP_SHARED)
		}
	})
	if attached.err != nil {
		return nil, attached.err
	}
	return attached.memory[:a.Size], nil
}

func newMemoryFile(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("holding %s in memory: %w", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func pathForChild(file *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()) }
