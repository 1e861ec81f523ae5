package link

// This file adds a file's unoptimised bitcode to the end of its object, where linkers ignore it and ar keeps it.
// A tool that rewrites the object, such as objcopy or ld -r, drops it. So it never stands for other code than it did.

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/irsift/irsift/internal/passes/command"
)

// An Attachment says how an object was compiled.
type Attachment struct {
	Line     command.Line `json:"line"`
	Compiler string       `json:"compiler,omitempty"` // clang's version; empty if there is no bitcode
	Target   string       `json:"target,omitempty"`
	ClangDir string       `json:"clang_dir,omitempty"`
	Bitcode  []byte       `json:"-"` // as the front end gives it under -Oz
}

// A footer ends an object with an attachment. Before it are the object, the bitcode and the JSON.
type footer struct {
	Object, Bitcode, JSON uint32
	Magic                 [8]byte
}

var magic = [8]byte([]byte("irsift\x00\x01"))

var (
	bitcodeMagic = []byte("BC\xc0\xde")
	wrapperMagic = []byte("\xde\xc0\x17\x0b")
)

func isBitcode(content []byte) bool {
	return bytes.HasPrefix(content, bitcodeMagic) || bytes.HasPrefix(content, wrapperMagic)
}

// Attach returns the object with the attachment.
func Attach(object []byte, a Attachment) ([]byte, error) {
	if bytes.HasPrefix(object, bitcodeMagic) { // as under -flto
		object = wrap(object)
	}
	encoded, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	for (len(object)+len(a.Bitcode)+len(encoded))%4 != 0 { // as LLVM requires of bitcode
		encoded = append(encoded, ' ')
	}
	end := footer{Object: uint32(len(object)), Bitcode: uint32(len(a.Bitcode)), JSON: uint32(len(encoded))}
	end.Magic = magic
	return binary.Append(slices.Concat(object, a.Bitcode, encoded), binary.LittleEndian, end)
}

// wrap adds the header that states where bitcode ends, which LLVM would otherwise take to be the end of the file.
func wrap(bitcode []byte) []byte {
	const headerSize = 20
	header := slices.Clone(wrapperMagic)
	for _, field := range []uint32{0, headerSize, uint32(len(bitcode)), 0} { // version, offset, size and processor
		header = binary.LittleEndian.AppendUint32(header, field)
	}
	return append(header, bitcode...)
}

// EndsInAttachment reports whether an object has one, or the last member of an archive. It reads only a few bytes.
func EndsInAttachment(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var end [len(magic)]byte
	if _, err := file.Seek(-int64(len(end)), io.SeekEnd); err != nil {
		return false
	}
	_, err = io.ReadFull(file, end[:])
	return err == nil && end == magic
}

// detach is the reverse of Attach. The attachment is nil if there is none.
func detach(content []byte) (object []byte, a *Attachment) {
	var end footer
	start := len(content) - binary.Size(end)
	if start < 0 || !bytes.HasSuffix(content, magic[:]) {
		return content, nil
	}
	_, err := binary.Decode(content[start:], binary.LittleEndian, &end)
	if err != nil || int(end.Object)+int(end.Bitcode)+int(end.JSON) != start {
		return content, nil
	}
	object, rest := content[:end.Object], content[end.Object:start]
	if json.Unmarshal(rest[end.Bitcode:], &a) != nil || a == nil {
		return content, nil
	}
	a.Bitcode = rest[:end.Bitcode]
	return object, a
}
