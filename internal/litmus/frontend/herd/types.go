package herd

const pointerValues = "pointer-valued locations and registers are not supported"

func isQualifier(word string) bool {
	return word == "volatile" || word == "const" || word == "restrict" || word == "register"
}

func isTypeWord(word string) bool {
	switch word {
	case "int", "signed", "int32_t", "atomic_int", "_Atomic":
		return true
	}
	return isQualifier(word)
}

// optionalType reads a type, if one is next. Any but int is rejected, since running
// it as an int could give wrong outcomes.
func (p *parser) optionalType() (found bool) {
	for isTypeWord(p.token) {
		found = true
		if p.next() == "_Atomic" && p.accept("(") {
			p.rejectOtherType()
			p.expect("int")
			p.rejectPointer()
			p.expect(")")
		}
	}
	p.rejectOtherType()
	return found
}

// rejectOtherType knows a type by the name or the star after it.
func (p *parser) rejectOtherType() {
	if !p.atName() {
		return
	}
	ahead := p.scanner
	ahead.next()
	isType := ahead.atName() || ahead.token == "*"
	if isType && !isTypeWord(p.token) {
		p.fail("the type " + quote(p.token) + " is not supported; values are 32-bit ints")
	}
}

func (p *parser) rejectPointer() {
	if p.token == "*" {
		p.fail(pointerValues)
	}
}
