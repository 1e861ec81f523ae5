package device

// The constants with which an instrumented kernel asks irsift_ptx for an arithmetic instruction of PTX.
// They are copied into runtime/ptx.h by go generate.

// A PTXType is the type of an operand. The untyped b8 to b64 count as unsigned.
type PTXType uint32 // C: PtxType

// The types. The runtimes rely on their order, to tell widths and signs.
const (
	U8 PTXType = iota
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	F16
	BF16
	F32
	F64
	E4M3
	E5M2
	F16X2
	BF16X2
	E4M3X2
	E5M2X2
	Pred
	// These are elements of matrices.
	TF32
	S4
	U4
	B1
)

// A PTXOperation is an opcode.
type PTXOperation uint32 // C: PtxOperation

// The operations, by their names in PTX. OpMad is also fma.
const (
	OpAdd PTXOperation = iota
	OpSub
	OpMul
	OpMad
	OpDiv
	OpRem
	OpAbs
	OpNeg
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
	OpNot
	OpShl
	OpShr
	OpPopc
	OpClz
	OpBrev
	OpBfind
	OpBmsk
	OpBfe
	OpBfi
	OpPrmt
	OpLop3
	OpShf
	OpSad
	OpDp4a
	OpMul24
	OpSetp
	OpSet
	OpCvt
	OpRcp
	OpSqrt
	OpRsqrt
	OpSin
	OpCos
	OpLg2
	OpEx2
	OpTanh
	OpDp2a
	OpFns
	OpCopysign
	// OpPack is cvt.pack. Its fourth source is the bits of each result.
	OpPack
	// These two are the SIMD video instructions. Their fourth source is the operation on each pair of elements.
	OpVideo2
	OpVideo4
	OpAverage
)

// A Rounding is a rounding mode. It is the lowest two bits of the modifiers.
type Rounding uint32

// The rounding modes: rn, rz, rm and rp.
const (
	RoundNearest Rounding = iota // C: NEAREST
	RoundToZero                  // C: TO_ZERO
	RoundDown                    // C: DOWN
	RoundUp                      // C: UP
)

// Modifiers are the suffixes of an instruction, as a set of bits.
type Modifiers uint32

// The modifiers. A comparison is the set of relations, from ModLess to ModUnordered, for which it holds.
const (
	ModRoundingMask Modifiers = 3       // C: ROUNDING_MASK
	ModToInteger    Modifiers = 1 << 2  // the i of rni; C: TO_INTEGER
	ModSaturate     Modifiers = 1 << 3  // sat; C: SATURATE
	ModFlush        Modifiers = 1 << 4  // ftz; C: FLUSH
	ModRelu         Modifiers = 1 << 5  // relu; C: RELU
	ModKeepNaN      Modifiers = 1 << 6  // NaN; C: KEEP_NAN
	ModHigh         Modifiers = 1 << 7  // hi; C: HIGH
	ModLeft         Modifiers = 1 << 8  // l; C: LEFT
	ModClamp        Modifiers = 1 << 9  // clamp; C: CLAMP
	ModShiftAmount  Modifiers = 1 << 10 // shiftamt; C: SHIFT_AMOUNT
	ModFinite       Modifiers = 1 << 11 // satfinite; C: FINITE
	ModLess         Modifiers = 1 << 12 // C: LESS
	ModEqual        Modifiers = 1 << 13 // C: EQUAL
	ModGreater      Modifiers = 1 << 14 // C: GREATER
	ModUnordered    Modifiers = 1 << 15 // C: UNORDERED
	ModApproximate  Modifiers = 1 << 16 // approx; C: APPROXIMATE
	ModTiesAway     Modifiers = 1 << 17 // rna; C: TIES_AWAY
	ModAccumulate   Modifiers = 1 << 18 // the add of a video instruction; C: ACCUMULATE
	ModSignedFirst  Modifiers = 1 << 19 // its first source is signed; C: SIGNED_FIRST
)
