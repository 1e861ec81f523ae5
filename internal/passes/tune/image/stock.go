package image

// This file builds the image under each stock setting, outside the user's build. Those are what tuning has to beat.

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/toolchain"
)

// stockSettings are in the order of the table.
var stockSettings = []string{"-O2", "-O2 -flto", "-Os", "-Os -flto", "-Oz", "-Oz -flto"}

// A stockImage is the image under one setting.
type stockImage struct {
	Setting string        `json:"setting"`
	Image   measure.Image `json:"image"`
	Problem string        `json:"problem,omitempty"` // why there is none
}

// A stockBuilder compiles some of a link's files again.
type stockBuilder struct {
	link      *link.Link
	objects   []*link.Object
	flags     []string // for each compilation
	linkFlags []string
	// placed are symbols that ask for a section. If one of those is gone, -flto has ignored a script's KEEP.
	placed []string
	// needsFiles is set if the linker script names a file or a function, which -flto would merge or inline.
	needsFiles bool
}

func (r *run) measureStock(ctx context.Context) error {
	r.campaign.Show(0, "building under the stock settings")
	current, err := tryLink(ctx, r.link, link.Variant{})
	if failure, failed := errors.AsType[*link.Failure](err); failed && r.foreign != nil {
		return errs.Inputf("with clang and lld in place of %s, %w", r.foreign.Compiler, failure)
	}
	if err != nil {
		return err
	}
	builder := r.stockBuilder(current)
	// The libraries and the scripts are no settings of the campaign, so the sizes are kept under the image's hash.
	stock, err := campaign.Remember(r.campaign, "stock images "+current.Hash, func() ([]stockImage, error) {
		return builder.build(ctx, r.campaign.Host, r.jobs, stockSettings)
	})
	if err != nil {
		return err
	}
	r.baseline = r.result.setStock(current, stock)
	if r.foreign != nil {
		stock, err = r.foreignStock(ctx, r.campaign.Host)
		r.result.setForeignStock(r.recording.Image, stock)
	}
	return err
}

func (j *Job) stockBuilder(current measure.Image) stockBuilder {
	b := stockBuilder{
		link:       j.link,
		objects:    j.merged.AtProjectLevel(),
		needsFiles: j.merged.ScriptNamesFile,
		flags:      []string{"-fstack-size-section", "-Qunused-arguments"},
		linkFlags:  []string{"--lto-O2", "-plugin-opt=-stack-size-section"},
	}
	for _, flag := range j.merged.Machine {
		if strings.HasPrefix(flag, "-mcpu=") {
			b.linkFlags = append(b.linkFlags, "-plugin-opt="+flag[1:])
		}
	}
	for _, module := range j.merged.Inspected {
		for _, symbol := range module.Placed {
			if current.Symbols[symbol] {
				b.placed = append(b.placed, symbol)
			}
		}
	}
	return b
}

// build returns the image under each of the settings.
func (b stockBuilder) build(
	ctx context.Context, host *toolchain.Host, jobs int, settings []string,
) ([]stockImage, error) {
	objects := make([][]byte, len(settings)*len(b.objects))
	err := host.Parallel(ctx, jobs, len(objects), func(ctx context.Context, _ *toolchain.Session, i int) (err error) {
		setting := settings[i/len(b.objects)]
		if !b.defeatsScript(setting) {
			line := b.objects[i%len(b.objects)].Attachment.Line
			objects[i], err = compileAt(ctx, line, append(strings.Fields(setting), b.flags...))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	images := make([]stockImage, len(settings))
	err = host.Parallel(ctx, jobs, len(settings), func(ctx context.Context, _ *toolchain.Session, i int) (err error) {
		images[i].Problem = "defeats the linker script"
		if !b.defeatsScript(settings[i]) {
			images[i], err = b.linkWith(ctx, objects[i*len(b.objects):][:len(b.objects)])
		}
		images[i].Setting = settings[i]
		return err
	})
	return images, err
}

func (b stockBuilder) defeatsScript(setting string) bool {
	return b.needsFiles && strings.HasSuffix(setting, "-flto")
}

func (b stockBuilder) linkWith(ctx context.Context, objects [][]byte) (stockImage, error) {
	v := link.Variant{Replace: map[*link.Object][]byte{}, Flags: b.linkFlags}
	for i, object := range b.objects {
		if objects[i] == nil {
			return stockImage{Problem: files.Near(object.Source()) + " does not compile"}, nil
		}
		v.Replace[object] = objects[i]
	}
	image, err := tryLink(ctx, b.link, v)
	if _, failed := errors.AsType[*link.Failure](err); failed {
		return stockImage{Problem: "does not link"}, nil
	}
	if i := slices.IndexFunc(b.placed, func(symbol string) bool { return !image.Symbols[symbol] }); i >= 0 {
		return stockImage{Problem: "drops " + b.placed[i]}, err
	}
	image.Symbols = nil
	return stockImage{Image: image}, err
}

func tryLink(ctx context.Context, l *link.Link, v link.Variant) (measure.Image, error) {
	content, err := l.Try(ctx, v)
	if err != nil {
		return measure.Image{}, err
	}
	return measure.ReadImage(content)
}

// compileAt compiles a line with other flags for its level and for LTO. The object is nil if the compiler refuses.
func compileAt(ctx context.Context, line command.Line, flags []string) ([]byte, error) {
	line.Flags = slices.DeleteFunc(slices.Clone(line.Flags), command.NeedsLTO)
	if slices.Contains(line.Flags, "-fno-lto") {
		flags = slices.DeleteFunc(slices.Clone(flags), command.NeedsLTO)
	}
	return line.Object(ctx, flags...)
}
