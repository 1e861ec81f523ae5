package frontend

// A kernel template has only the instances that host code names, so a launch must outlive the errors around it.

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

var (
	launch = lazy.Regexp(`(<[ \t]*<[ \t]*<)[^;{}]*?(>[ \t]*>[ \t]*>)\s*\(`)
	// launchedKernel matches the name before the chevrons, and its template arguments if it has any.
	launchedKernel = lazy.Regexp(`(\w+)\s*(<(?:[^;{}<]|<[^;{}<])*?>)?\s*<<<`)
)

// joinChevrons reports whether the diagnostic's file had launches like kernel << <grid, block >> >(),
// which Visual Studio's formatter makes, and nvcc takes. If removed, they would instantiate no template.
func (c *compilation) joinChevrons(d diagnostic) (found bool) {
	file, err := c.file(d.path)
	if err != nil {
		return false
	}
	file.text = slices.Clone(file.text) // it may share memory with the original
	for _, at := range launch().FindAllSubmatchIndex(file.text, -1) {
		if bytes.HasSuffix(bytes.TrimRight(file.text[:at[0]], " "), []byte("operator")) {
			continue
		}
		for _, chevrons := range [][]byte{file.text[at[2]:at[3]], file.text[at[4]:at[5]]} {
			found = found || len(chevrons) > 3
			slices.SortFunc(chevrons, func(a, b byte) int { return cmp.Compare(b, a) }) // spaces last
		}
	}
	return found
}

// keepLaunch reports whether the error lies in one argument of a launch, or in one
// part of its configuration, and it has replaced just that.
func (r *remover) keepLaunch(statement span, offset int, cause diagnostic) bool {
	code := r.code[statement.start:statement.end]
	at := launch().FindSubmatchIndex(code)
	kernel := launchedKernel().FindSubmatch(code)
	if at == nil || kernel == nil {
		return false
	}
	offset -= statement.start
	// {} becomes whatever the kernel takes, and gives no template parameter a wrong type.
	with := "{}"
	launched := string(kernel[1])
	argumentsStart := at[1]
	configurationStart := at[3]
	configurationEnd := at[4]
	position, start, end := listItemAt(code, argumentsStart, offset)
	if offset < configurationEnd {
		const stream = 3 // its position in <<<grid, block, bytes, stream>>>
		launched = ""
		position, start, end = listItemAt(code[:configurationEnd], configurationStart, offset)
		with = "irsift_host_value()"
		if position == stream {
			with = "0"
		}
	} else if r.side == HostSide {
		return false // a drafted manifest would take {} for a constant
	}
	if position < 0 || string(bytes.TrimSpace(code[start:end])) == with {
		return false
	}
	r.replace(statement.start+start, statement.start+end, with, cause)
	r.removals[len(r.removals)-1].launched = launched
	return true
}

// listItemAt returns the item that holds the offset, in a list with commas that begins
// at start and ends with a bracket or with the code. The position is negative if none does.
func listItemAt(code []byte, start, offset int) (position, from, to int) {
	depth := 0
	for i := start; i <= len(code) && start <= offset; i++ {
		char := byte(')')
		if i < len(code) {
			char = code[i]
		}
		if strings.IndexByte("([{", char) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", char) >= 0 {
			depth--
		}
		endsItem := depth < 0 || (depth == 0 && char == ',')
		switch {
		case endsItem && offset < i:
			return position, start, i
		case depth < 0:
			return -1, 0, 0
		case endsItem:
			position++
			start = i + 1
		}
	}
	return -1, 0, 0
}

// A DroppedLaunch is host code that does not compile, and may have been all that instantiates a kernel.
type DroppedLaunch struct {
	Place   string // file:line
	Kernel  string // a template, with its arguments if the code gives them; empty for a device lambda
	Message string // of the error
}

func (c *compilation) droppedLaunches(project []*editedFile) (dropped []DroppedLaunch) {
	if len(c.removals) == 0 {
		return nil
	}
	templates := kernelTemplates(project)
	leadsTo := launchers(templates, project)
	for _, r := range c.removals {
		kernel, found := firstMentioned(leadsTo, r.code)
		named := launchedKernel().FindStringSubmatch(r.code)
		hasDefaults := func(t Template) bool { return t.Name == r.launched && strings.Contains(t.Parameters, "=") }
		switch {
		case named != nil && named[2] != "" && strings.Count(r.code, "<<<") == 1:
			kernel = named[1] + strings.Join(strings.Fields(named[2]), " ")
		case slices.ContainsFunc(templates, hasDefaults): // one may have stood in for the argument's type
			kernel = r.launched
		case !found && !deviceKeyword().MatchString(r.code):
			continue
		}
		isSame := func(d DroppedLaunch) bool { return d.Place == r.place && d.Kernel == kernel }
		if !slices.ContainsFunc(dropped, isSame) {
			dropped = append(dropped, DroppedLaunch{Place: r.place, Kernel: kernel, Message: r.cause.message})
		}
	}
	return dropped
}

// launchers returns, by name, the kernel templates and the host templates and macros that lead to one.
// An ordinary function is none: it instantiates what it launches even if nothing calls it.
func launchers(templates []Template, project []*editedFile) map[string]string {
	leadsTo := map[string]string{}
	for _, t := range templates {
		leadsTo[t.Name] = t.Name
	}
	var all []definition
	for _, file := range project {
		code := codeOnly(file.original)
		for _, match := range launchedKernel().FindAllSubmatch(code, -1) {
			if len(match[2]) > 0 {
				leadsTo[string(match[1])] = string(match[1])
			}
		}
		all = append(all, genericDefinitions(code)...)
		all = append(all, macroDefinitions(file.original)...)
	}
	propagate(leadsTo, all)
	return leadsTo
}
