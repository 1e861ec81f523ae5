package frontend

// Device code can depend on what is missing and still compile: through a conditional
// on a macro that is not defined, an #include in the middle of a declaration, or a struct
// that has lost a member. All are tested by experiment. The file is compiled as it might
// have been, and its device code must come out the same. If not, bisection finds the cause.

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A suspect is a piece of source that might have been different, had nothing been missing.
type suspect struct {
	file     *editedFile
	problem  string   // to report if device code depends on it
	variants [][]edit // each is one way that it might have been
}

// checkDependence fails if the device code depends on a missing header or on host code that was removed.
func (c *compilation) checkDependence(ctx context.Context, project []*editedFile) error {
	var suspects []suspect
	if len(c.Missing) > 0 {
		scan, err := c.scanConditionals(ctx, project)
		if err != nil {
			return err
		}
		for _, file := range project {
			suspects = append(suspects, scan.suspects(file, scan.conditionals[file])...)
			suspects = append(suspects, c.innerIncludes(file)...)
		}
	}
	suspects = append(suspects, c.removedMembers()...)
	if len(suspects) == 0 {
		return nil
	}
	original, err := c.deviceCode(ctx, nil, 0)
	if err != nil {
		return err
	}
	culprits, err := c.bisect(ctx, suspects, original)
	if err != nil || len(culprits) == 0 {
		return err
	}
	var problems []string
	for _, s := range culprits {
		problems = append(problems, s.problem)
	}
	return c.failure(strings.Join(problems, "\n"))
}

// checkDeclarations fails if one that was removed is device code after all, as a macro such as
// HOST_DEVICE can hide. Without it, a kernel would vanish, or call another overload.
func (c *compilation) checkDeclarations(ctx context.Context) error {
	if !slices.ContainsFunc(c.removals, func(r removal) bool { return r.isDeclaration }) {
		return nil
	}
	out, err := c.clang(ctx, "-E", "-dM")
	if err != nil {
		return err
	}
	qualifiers := map[string]string{}
	for _, keyword := range deviceKeywords {
		qualifiers[keyword] = keyword
	}
	propagate(qualifiers, macroDefinitions(out.Stdout))
	causes := ""
	for _, removal := range c.removals {
		head, _, _ := strings.Cut(removal.code, "{")
		_, isDevice := firstMentioned(qualifiers, head)
		if isDevice && removal.isDeclaration {
			causes += removal.cause.text
		}
	}
	if causes != "" {
		return c.failure(causes)
	}
	return nil
}

// innerIncludes returns a suspect for each missing header that is part of a declaration, as a table's values may be.
func (c *compilation) innerIncludes(file *editedFile) (suspects []suspect) {
	for _, line := range directiveLines(file.text) {
		header := strings.Trim(line.rest, `"<>`)
		if line.name != "include" || !slices.Contains(c.Missing, header) {
			continue
		}
		if len(spansAround(codeOnly(file.text), line.start)) > 0 {
			problem := file.place(line.start) + ": error: device code includes the missing header " + header
			content := edit{start: line.start, end: line.end, text: filler(line.start)}
			suspects = append(suspects, suspect{file: file, problem: problem, variants: [][]edit{{content}}})
		}
	}
	return suspects
}

// filler returns a declaration that changes any function or struct that holds it, and is an error elsewhere.
func filler(unique int) string { return fmt.Sprintf("char irsift_filler_%d[1021];", unique) }

var removedMember = lazy.Regexp(`/\*irsift_member (\d+)\*/`)

// removedMembers returns a suspect for each mark that removeMember left.
func (c *compilation) removedMembers() (suspects []suspect) {
	for _, file := range c.editedInOrder() {
		for _, at := range removedMember().FindAllSubmatchIndex(file.text, -1) {
			number, _ := strconv.Atoi(string(file.text[at[2]:at[3]])) // they are digits
			removed := c.removals[number]
			problem := fmt.Sprintf("%s: error: device code depends on this member, which does not compile: %s",
				removed.place, removed.cause.message)
			member := edit{start: at[0], end: at[1], text: filler(at[0])}
			suspects = append(suspects, suspect{file: file, problem: problem, variants: [][]edit{{member}}})
		}
	}
	return suspects
}

// bisect returns as few of the suspects as bisection finds to change the device code, or none if they do not.
func (c *compilation) bisect(ctx context.Context, suspects []suspect, original string) ([]suspect, error) {
	changes, err := c.changes(ctx, suspects, original)
	if err != nil || !changes {
		return nil, err
	}
	if len(suspects) > 1 {
		for half := range slices.Chunk(suspects, (len(suspects)+1)/2) {
			culprits, err := c.bisect(ctx, half, original)
			if err != nil || len(culprits) > 0 {
				return culprits, err
			}
		}
	}
	return suspects, nil
}

// changes reports whether any variant of the suspects gives other device code than the original.
func (c *compilation) changes(ctx context.Context, suspects []suspect, original string) (bool, error) {
	count := 0
	for _, s := range suspects {
		count = max(count, len(s.variants))
	}
	for i := range count {
		code, err := c.deviceCode(ctx, suspects, i)
		if isErrorInSource(err) { // errors in host code would have been worked around
			return true, nil
		}
		if err != nil || code != original {
			return true, err
		}
	}
	return false, nil
}

// deviceCode returns the IR with that variant of each suspect, or its last. It leaves out
// metadata, which has offsets in the source.
func (c *compilation) deviceCode(ctx context.Context, suspects []suspect, variant int) (string, error) {
	trial := c.clone()
	for key, file := range trial.edited {
		edits := withoutErrors(file.text)
		for _, s := range suspects {
			if s.file.key == key {
				edits = append(edits, s.variants[min(variant, len(s.variants)-1)]...)
			}
		}
		file.apply(edits)
	}
	text, err := trial.compile(ctx, "-emit-llvm", "-S", "-g0")
	isMetadata := func(line string) bool { return strings.HasPrefix(line, "!") }
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), isMetadata)
	return strings.Join(lines, "\n"), err
}
