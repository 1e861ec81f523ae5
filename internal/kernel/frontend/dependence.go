package frontend

// Device code can depend on what is missing and still compile: through a conditional
// on a macro that is not defined, an #include in the middle of a declaration, or a struct
// that has lost a member. All are judged by experiment. The file is compiled as it might
// have been, and its device code must come out the same.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// A doubt is a place that might have been otherwise, had nothing been missing.
type doubt struct {
	file     *editedFile
	problem  string   // to report if device code depends on it
	variants [][]edit // each is one way that it might have been
}

// checkDependence fails if the device code depends on a missing header or on host code that was left out.
func (c *compilation) checkDependence(ctx context.Context, project []*editedFile) error {
	var doubts []doubt
	if len(c.Missing) > 0 {
		s, err := c.surveyConditionals(ctx, project)
		if err != nil {
			return err
		}
		for _, file := range project {
			doubts = append(doubts, s.doubts(file, s.conditionals[file])...)
			doubts = append(doubts, c.innerIncludes(file)...)
		}
	}
	doubts = append(doubts, c.lostMembers()...)
	if len(doubts) == 0 {
		return nil
	}
	original, err := c.deviceCode(ctx, nil, 0)
	if err != nil {
		return err
	}
	guilty, err := c.narrow(ctx, doubts, original)
	if err != nil || len(guilty) == 0 {
		return err
	}
	var problems []string
	for _, d := range guilty {
		problems = append(problems, d.problem)
	}
	return c.failure(strings.Join(problems, "\n"))
}

// checkDeclarations fails if one that was left out is device code after all, as a macro such as
// HOST_DEVICE can hide. Without it, a kernel would vanish, or call another overload.
func (c *compilation) checkDeclarations(ctx context.Context) error {
	if !slices.ContainsFunc(c.cuts, func(cut cut) bool { return cut.isDeclaration }) {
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
	spread(qualifiers, macroDefinitions(out.Stdout))
	causes := ""
	for _, cut := range c.cuts {
		head, _, _ := strings.Cut(cut.code, "{")
		if _, isDevice := firstMentioned(qualifiers, head); isDevice && cut.isDeclaration {
			causes += cut.cause.text
		}
	}
	if causes != "" {
		return c.failure(causes)
	}
	return nil
}

// innerIncludes returns a doubt for each missing header that is part of a declaration, as a table's values may be.
func (c *compilation) innerIncludes(file *editedFile) (doubts []doubt) {
	for _, line := range directiveLines(file.text) {
		header := strings.Trim(line.rest, `"<>`)
		if line.name != "include" || !slices.Contains(c.Missing, header) {
			continue
		}
		if len(spansAround(codeOnly(file.text), line.start)) > 0 {
			problem := file.place(line.start) + ": error: device code includes the missing header " + header
			content := edit{line.start, line.end, filler(line.start)}
			doubts = append(doubts, doubt{file, problem, [][]edit{{content}}})
		}
	}
	return doubts
}

// filler returns a declaration that changes any function or struct that holds it, and is an error elsewhere.
func filler(unique int) string { return fmt.Sprintf("char irsift_filler_%d[1021];", unique) }

var lostMember = regexp.MustCompile(`/\*irsift_member (\d+)\*/`)

func (c *compilation) lostMembers() (doubts []doubt) {
	for _, file := range c.editedInOrder() {
		for _, at := range lostMember.FindAllSubmatchIndex(file.text, -1) {
			number, _ := strconv.Atoi(string(file.text[at[2]:at[3]])) // they are digits
			lost := c.cuts[number]
			problem := fmt.Sprintf("%s: error: device code depends on this member, which does not compile: %s",
				lost.place, lost.cause.message)
			member := edit{at[0], at[1], filler(at[0])}
			doubts = append(doubts, doubt{file, problem, [][]edit{{member}}})
		}
	}
	return doubts
}

// narrow returns as few of the doubts as bisection finds to change the device code, or none if they do not.
func (c *compilation) narrow(ctx context.Context, doubts []doubt, original string) ([]doubt, error) {
	changes, err := c.changes(ctx, doubts, original)
	if err != nil || !changes {
		return nil, err
	}
	if len(doubts) > 1 {
		for half := range slices.Chunk(doubts, (len(doubts)+1)/2) {
			guilty, err := c.narrow(ctx, half, original)
			if err != nil || len(guilty) > 0 {
				return guilty, err
			}
		}
	}
	return doubts, nil
}

func (c *compilation) changes(ctx context.Context, doubts []doubt, original string) (bool, error) {
	count := 0
	for _, d := range doubts {
		count = max(count, len(d.variants))
	}
	for i := range count {
		code, err := c.deviceCode(ctx, doubts, i)
		if errs.IsInput(err) { // errors in host code would have been worked around
			return true, nil
		}
		if err != nil || code != original {
			return true, err
		}
	}
	return false, nil
}

// deviceCode returns the IR with that variant of each doubt, or its last. It leaves out
// metadata, which has offsets in the source.
func (c *compilation) deviceCode(ctx context.Context, doubts []doubt, variant int) (string, error) {
	trial := c.clone()
	for key, file := range trial.edited {
		edits := withoutErrors(file.text)
		for _, d := range doubts {
			if d.file.key == key {
				edits = append(edits, d.variants[min(variant, len(d.variants)-1)]...)
			}
		}
		file.apply(edits)
	}
	text, err := trial.compile(ctx, "-emit-llvm", "-S", "-g0")
	isMetadata := func(line string) bool { return strings.HasPrefix(line, "!") }
	return strings.Join(slices.DeleteFunc(strings.Split(string(text), "\n"), isMetadata), "\n"), err
}
