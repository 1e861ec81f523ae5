package host

// This file is the form of messages and replies, as runtime/connection.cpp has it: numbers of 64 bits, and bytes
// that follow their count. The program that sends them may have corrupted its own memory, so nothing is trusted.

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
)

var order = binary.LittleEndian

const largestMessage = 4 << 30

// A Message is what a program has sent. Its methods read it from the start, and Err tells whether all went well.
type Message struct {
	Kind MessageKind
	rest []byte
	err  error
}

var errDamaged = errors.New("the program has sent a damaged message")

// Receive reads the next message.
func Receive(r io.Reader) (*Message, error) {
	var size uint64
	if err := binary.Read(r, order, &size); err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(r, int64(min(size, largestMessage))))
	return NewMessage(content), err
}

// NewMessage takes one that has come in a frame.
func NewMessage(content []byte) *Message {
	m := &Message{rest: content}
	m.Kind = MessageKind(m.Number())
	return m
}

// Err returns an error if the message was too short for what has been read.
func (m *Message) Err() error { return m.err }

func (m *Message) take(size uint64) []byte {
	if size > uint64(len(m.rest)) {
		m.err = errDamaged
		m.rest = nil
		return nil
	}
	taken := m.rest[:size]
	m.rest = m.rest[size:]
	return taken
}

// Number reads a number.
func (m *Message) Number() int {
	if word := m.take(8); word != nil {
		return int(order.Uint64(word))
	}
	return 0
}

// count reads the length of a list, each of whose items takes some of the message.
func (m *Message) count() int { return max(0, min(m.Number(), len(m.rest))) }

// Bytes reads some bytes.
func (m *Message) Bytes() []byte { return m.take(uint64(m.Number())) }

// Images reads a list of them.
func (m *Message) Images() (images []Image) {
	for range m.count() {
		image, err := decodeImage(m.Bytes())
		m.err = errors.Join(m.err, err)
		images = append(images, image)
	}
	if len(images) == 0 {
		m.err = errDamaged
	}
	return images
}

// FirstPlaceholder reads a list of them, and returns the first one's path.
func (m *Message) FirstPlaceholder() string {
	m.count()
	return string(bodyOf(m.Bytes()))
}

// A Reply is the answer to a message.
type Reply struct{ content []byte }

// AddNumbers appends numbers.
func (r *Reply) AddNumbers(numbers ...int) {
	for _, n := range numbers {
		r.content = order.AppendUint64(r.content, uint64(n))
	}
}

// AddBytes appends some bytes.
func (r *Reply) AddBytes(content []byte) {
	r.AddNumbers(len(content))
	r.content = append(r.content, content...)
}

// Content returns the reply, for a frame.
func (r *Reply) Content() []byte { return r.content }

// Send writes the reply.
func (r *Reply) Send(w io.Writer) error {
	var frame Reply
	frame.AddBytes(r.content)
	_, err := w.Write(frame.content)
	return err
}

// KernelReply answers LoadKernel, as runtime/modules.cpp reads it.
func KernelReply(number int, built cpu.Build) (reply Reply) {
	k := built.Kernel
	sharedBytes := 0
	for _, v := range k.Variables {
		if v.Space == abi.Shared {
			sharedBytes += v.Size
		}
	}
	reply.AddNumbers(number)
	reply.AddBytes([]byte(k.UnsupportedReason))
	reply.AddBytes(built.Executable)
	reply.AddNumbers(k.MaxThreads, sharedBytes, k.Edges, k.ParamBytes, len(k.Params))
	for _, param := range k.Params {
		reply.AddNumbers(param.Offset, param.Type.Size)
	}
	return reply
}
