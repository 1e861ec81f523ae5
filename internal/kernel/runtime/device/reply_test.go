package device

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// finish decodes a reply to an inspected batch of one case with one object.
func finish(reply []byte) (*Batch, error) {
	var b Batch
	b.Begin(&abi.Kernel{Features: 2, Comparisons: make([]*abi.Type, 1)}, Inspect, 1, nil)
	b.Add(&Launch{Objects: []Object{{ID: 1, Size: 2}}})
	return &b, b.Finish(reply)
}

func wholeReply(t *testing.T) (reply []byte) {
	for _, part := range []any{
		Totals{Reports: 1, Work: 6}, reportHeader{Work: 5, Fault: Fault{Kind: Hang}}, []uint32{1, 2}, []uint64{3, 4},
		[]uint64{2, 1, 2}, [8]byte{8, 9}, [8]byte{0, 1}, uint64(2), [8]byte{'h', 'i'},
	} {
		var err error
		if reply, err = binary.Append(reply, order, part); err != nil {
			t.Fatal(err)
		}
	}
	return reply
}

func TestFinishReadsAWholeReplyAndNoShorterOne(t *testing.T) {
	reply := wholeReply(t)
	want := []Report{{
		Work: 5, Fault: Fault{Kind: Hang}, Features: []uint32{1, 2}, Comparisons: [][2]uint64{{3, 4}},
		Outputs: []Output{{Extent: 2, Changed: true, Content: []byte{8, 9}, Written: []byte{0, 1}}}, Printed: "hi",
	}}
	if b, err := finish(reply); err != nil || b.Work != 6 || !reflect.DeepEqual(b.Reports, want) {
		t.Fatalf("got %+v, %v", b.Reports, err)
	}
	for size := range reply {
		if _, err := finish(reply[:size]); err == nil {
			t.Errorf("the first %d bytes were accepted", size)
		}
	}
}

func TestDamagedRepliesAreRefusedOrWellFormed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	whole := wholeReply(t)
	for range 5000 {
		reply := slices.Clone(whole)
		for range 1 + random.IntN(6) {
			reply[random.IntN(len(reply))] = byte(random.Uint32())
		}
		b, err := finish(reply)
		if err != nil {
			continue
		}
		for _, r := range b.Reports {
			if r.Index != 0 || len(r.Outputs) != 1 || len(r.Outputs[0].Content) != len(r.Outputs[0].Written) {
				t.Fatalf("%x gives %+v", reply, r)
			}
		}
	}
}
