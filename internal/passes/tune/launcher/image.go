package launcher

// This file is the launcher's part in a link. Whatever goes wrong, the user's own command links in the end.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// launchLink is Launch for a command that does not compile just one file.
func launchLink(ctx context.Context, args []string, level string) (status int, handled bool, err error) {
	parsed, err := command.ParseLink(args)
	if err != nil || len(parsed.Operands) == 0 {
		return 0, false, nil //nolint:nilerr // the compiler will complain, or it is only asked for its version
	}
	sources := slices.DeleteFunc(slices.Clone(parsed.Operands), func(i int) bool { return !isSource(parsed.Args[i]) })
	if len(sources) == 0 {
		if !mayBeImage(parsed) {
			return 0, false, nil
		}
		return linkImage(ctx, parsed.Args)
	}
	tuning, _ := tuningFor(parsed.Args[sources[0]]) // a broken one is reported of files that are compiled alone
	isImage := func(i Image) bool {
		return parsed.OnlyCompiles || filepath.Base(i.File) == filepath.Base(parsed.Output)
	}
	switch {
	case parsed.Flags == nil || !slices.ContainsFunc(tuning.Images, isImage) && !isRecording():
		return 0, false, warnOfTunedSources(args, level)
	case parsed.OnlyCompiles:
		status, err = compileEach(ctx, parsed)
	default:
		status, err = compileAndLink(ctx, parsed, sources)
	}
	return status, true, err
}

// mayBeImage spares any other link the time to read its inputs.
func mayBeImage(parsed command.Link) bool {
	tuning, _ := tuningFor(parsed.Output)
	hasAttachment := func(operand int) bool { return link.EndsInAttachment(parsed.Args[operand]) }
	return isRecording() || len(tuning.Images) > 0 || slices.ContainsFunc(parsed.Operands, hasAttachment)
}

// compileEach is for a command with -c and several files. Like a compiler, it goes on after one that fails.
func compileEach(ctx context.Context, parsed command.Link) (worst int, err error) {
	for _, i := range parsed.Operands {
		args := slices.Concat(parsed.Args[:1], parsed.Flags, parsed.Dependencies, []string{"-c", parsed.Args[i]})
		status, err := launchOrRun(ctx, args)
		if err != nil {
			return 0, err
		}
		worst = max(worst, status)
	}
	return worst, nil
}

func isSource(path string) bool {
	extension := filepath.Ext(path)
	return slices.Contains(command.Sources, extension) || extension == ".s" || extension == ".S"
}

// compileAndLink does in several commands what the user's does in one.
func compileAndLink(ctx context.Context, parsed command.Link, sources []int) (status int, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	linkArgs := append(slices.Clone(parsed.Args), parsed.Quiet()...)
	dependencies := dependencyFlags(command.Line{Output: parsed.Output, Dependencies: parsed.Dependencies})
	for _, i := range sources {
		linkArgs[i] = filepath.Join(dir, fmt.Sprint(i, "-", withExtension(filepath.Base(parsed.Args[i]), ".o")))
		args := slices.Concat(parsed.Args[:1], parsed.Flags, dependencies, parsed.Quiet())
		status, err := launchOrRun(ctx, append(args, "-c", parsed.Args[i], "-o", linkArgs[i]))
		if status != 0 || err != nil {
			return status, err
		}
	}
	return launchOrRun(ctx, linkArgs)
}

func launchOrRun(ctx context.Context, args []string) (status int, err error) {
	status, handled, err := Launch(ctx, args)
	if handled || err != nil {
		return status, err
	}
	return runForUser(ctx, args[0], args[1:]...)
}

// linkImage links as the tuning says, if that has the image.
func linkImage(ctx context.Context, args []string) (status int, handled bool, err error) {
	l, err := link.Read(ctx, files.Canonical("."), args)
	if err != nil {
		return 0, false, ctx.Err() // the linker will say what is wrong, if anything is
	}
	record := LinkRecord{Link: l, Output: OutputPath(l.Dir, l.Output)}
	err = record.apply(ctx)
	if ctx.Err() != nil {
		return 0, true, ctx.Err()
	}
	if err != nil && !errors.Is(err, errNoImage) {
		record.Problem = err.Error()
		why := prose.Headline(record.Problem)
		fmt.Fprintf(os.Stderr, "irsift: warning: %s is linked without tuning: %s\n", l.Output, why)
	}
	return 0, record.Tuned, writeLinkRecord(record)
}

var errNoImage = errors.New("the tuning has no such image")

// apply does the link, or says why not.
func (r *LinkRecord) apply(ctx context.Context) error {
	image, first, err := r.findImage()
	if err != nil {
		return err
	}
	if err := r.Link.CheckLinker(); err != nil {
		return err
	}
	host, err := hostOf(ctx, Clang{Dir: first.ClangDir})
	if err != nil {
		return err
	}
	defer host.Close()
	session := host.NewSession()
	defer session.Close()

	merged, err := r.Link.Merge(ctx, session, image.Selection)
	if err != nil {
		return err
	}
	output := r.Link.Output
	if image.Trial != nil {
		output = filepath.Join(os.Getenv(ObjectVariable), rand.Text())
	}
	compile := func(m *link.Merged) ([]byte, error) { return r.compile(ctx, session, m, image, first.Line) }
	linked, err := merged.Build(ctx, session, compile, link.Destination{Flags: image.LinkerFlags, Output: output})
	if err != nil {
		return err
	}
	os.Stdout.Write(linked.Stdout)
	os.Stderr.WriteString(linked.Stderr)
	r.Tuned = true
	if image.Trial == nil {
		return nil
	}
	_ = os.Remove(r.Output) // if it cannot be, making the link fails
	return os.Symlink(output, r.Output)
}

// compile returns the object of the merged program, of which the line compiled some file.
func (r *LinkRecord) compile(
	ctx context.Context, session *toolchain.Session, merged *link.Merged, image Image, line command.Line,
) (_ []byte, err error) {
	request := merged.Request(merged.Current(image.Settings))
	if image.Trial != nil && image.Trial.Probe != "" {
		request.Bitcode, r.Marks, err = programWithProbe(ctx, session, request.Bitcode, line, image.Trial.Probe)
		if err != nil {
			return nil, err
		}
	}
	return lto.Compile(ctx, session, request, request.TimeLimit())
}

// findImage returns the tuning's image for the link, and the attachment of one of its files. An image is known by its
// path or, as in a second build folder, by its name and those of its sources.
func (r *LinkRecord) findImage() (Image, *link.Attachment, error) {
	var attachments []*link.Attachment
	var tuning Tuning
	tried := map[string]bool{} // folders of sources
	for _, object := range r.Link.Objects() {
		if object.Attachment == nil {
			continue
		}
		attachments = append(attachments, object.Attachment)
		if dir := filepath.Dir(object.Source()); len(tuning.Images) == 0 && !tried[dir] {
			tried[dir] = true
			tuning, _ = tuningFor(object.Source()) // a broken one has been reported of that source
		}
	}
	if len(attachments) == 0 {
		tuning, _ = tuningFor(r.Output)
	}
	images := slices.DeleteFunc(tuning.Images, func(i Image) bool {
		if i.File == r.Output {
			return i.Trial != nil && !isRecording()
		}
		return i.Trial != nil || filepath.Base(i.File) != filepath.Base(r.Output) || i.Sources != r.Link.Signature()
	})
	atThisPath := slices.DeleteFunc(slices.Clone(images), func(i Image) bool { return i.File != r.Output })
	for _, image := range slices.Concat(atThisPath, images) {
		if i := slices.IndexFunc(attachments, image.Covers); i >= 0 {
			return image, attachments[i], nil
		}
	}
	if len(atThisPath) == 0 {
		return Image{}, nil, errNoImage
	}
	return Image{}, nil, mismatch(atThisPath[0], attachments)
}

// mismatch says why an image's tuning covers none of a link's files.
func mismatch(image Image, attachments []*link.Attachment) error {
	if len(attachments) == 0 {
		return errors.New("none of its files was compiled through the launcher with this tuning; build from clean")
	}
	a := attachments[0]
	switch level := a.Line.Level; {
	case level != image.Level && isForDebugging(level) && !isRecording():
		return errNoImage
	case level != image.Level:
		return otherLevel(image.Level, level)
	case a.Compiler == "":
		return fmt.Errorf("%s gives no bitcode", a.Line.Compiler)
	}
	why, _ := Identity{Compiler: a.Compiler, Target: a.Target}.mismatch(Identity{
		Compiler: image.Compiler,
		Target:   image.Target,
	})
	return errors.New(why)
}
