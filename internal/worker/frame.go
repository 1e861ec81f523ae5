package worker

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A worker reads requests from one descriptor and writes replies to another,
// which leaves stdout to the code under test. Each message is a frame: a
// little-endian u32 length, then the bytes. The worker's first is the greeting.
const (
	requestFD = 3
	replyFD   = 4
	greeting  = "irsift worker 1"
	maxFrame  = 1 << 30
)

func writeFrame(w io.Writer, message []byte) error {
	if _, err := w.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(message)))); err != nil {
		return err
	}
	_, err := w.Write(message)
	return err
}

func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	if size > maxFrame {
		return nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", size, maxFrame)
	}
	message := make([]byte, size)
	_, err := io.ReadFull(r, message)
	return message, err
}
