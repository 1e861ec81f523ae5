package launchers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Set is the launchers that a command means. A nil Set has none.
type Set struct {
	*build
	Entries  []*Entry
	Skipped  []campaign.Skip
	bindings bindings
}

// An Entry is a launcher that can run.
type Entry struct {
	*launcher.Launcher
	Draft   string       // the text of its manifest, if that is a draft
	kernels []abi.Kernel // that it may launch
}

// Close removes what the set has built.
func (s *Set) Close() error {
	if s == nil {
		return nil
	}
	return s.close()
}

// IsAskedFor reports whether a flag or a manifest names any launcher.
func (in Input) IsAskedFor(specs []manifest.Spec) bool {
	return in.Name != "" || slices.ContainsFunc(specs, func(spec manifest.Spec) bool { return spec.IsLauncher })
}

// compile finds PyTorch if the files need it, and compiles their host code.
func (in Input) compile(ctx context.Context, host *toolchain.Host, r Request, names []string) (*Set, error) {
	if r.Toolkit.Root == "" {
		return nil, errs.Inputf("host code needs the headers of a CUDA toolkit, though no GPU or driver; " +
			"set CUDA_HOME, or see `irsift doctor` for how to install them")
	}
	if in.Torch == "" && !r.anyFileMatches(includesTorch()) {
		b, err := r.compile(ctx, host, names)
		lacksTorch := func(skip campaign.Skip) bool { return frontend.NeedsTorch(errs.Inputf("%s", skip.Reason)) }
		if !frontend.NeedsTorch(err) && !slices.ContainsFunc(b.skipped, lacksTorch) {
			return &Set{build: b, Skipped: b.skipped, bindings: r.bindings()}, err
		}
	}
	torch, err := frontend.FindTorch(ctx, in.Torch)
	if err != nil {
		return nil, err
	}
	if torch.Root == "" {
		return nil, errs.Inputf("the host code includes PyTorch's headers, and no PyTorch was found; " +
			"activate an environment that has it, or name one with --torch (a build for the CPU will do)")
	}
	r.Toolkit.Torch = torch
	b, err := r.compile(ctx, host, names)
	return &Set{build: b, Skipped: b.skipped, bindings: r.bindings()}, err
}

// Named builds the launchers that the flag or the manifests name.
func (in Input) Named(
	ctx context.Context, host *toolchain.Host, kernels prepare.Request, specs []manifest.Spec, iterationLimit uint64,
) (*Set, error) {
	if kernels.Target != nil {
		return nil, errs.Inputf("a built target has no host code, so launchers need the source files")
	}
	r := in.request(kernels)
	r.IterationLimit = iterationLimit
	return in.named(ctx, host, r, specs)
}

func (in Input) named(ctx context.Context, host *toolchain.Host, r Request, specs []manifest.Spec) (*Set, error) {
	origin := specs
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec manifest.Spec) bool { return !spec.IsLauncher })
	names := []string{in.Name}
	for _, spec := range specs {
		names = append(names, spec.Kernel.Value, spec.Reference.Value)
	}
	s, err := in.compile(ctx, host, r, names)
	if err != nil {
		return nil, err
	}
	chosen, err := s.choose(in.Name, specs)
	if err == nil && len(origin) > 0 && slices.ContainsFunc(chosen, func(c choice) bool { return c.spec == nil }) {
		err = errs.Inputf("%s has no manifest for the launcher %s", origin[0].File, in.Name)
	}
	if err == nil {
		err = s.start(ctx, chosen, true)
	}
	if err == nil && len(s.Entries) == 0 {
		err = errs.Inputf("%s: %s", s.Skipped[len(s.Skipped)-1].What, s.Skipped[len(s.Skipped)-1].Reason)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// A choice is a function, and its manifest if there is one.
type choice struct {
	hostcode.Function
	spec *manifest.Spec
}

func (s *Set) choose(name string, specs []manifest.Spec) (chosen []choice, err error) {
	if name != "" {
		functions := named(s.program.Functions, name)
		if len(functions) == 0 {
			return nil, errs.Inputf("%s", s.noSuchFunction(name))
		}
		for _, f := range launching(functions) {
			chosen = append(chosen, choice{Function: f})
			isOwn := func(spec manifest.Spec) bool { return f.Matches(spec.Kernel.Value) }
			if i := slices.IndexFunc(specs, isOwn); i >= 0 {
				chosen[len(chosen)-1].spec = &specs[i]
			}
		}
		return chosen, nil
	}
	for i, spec := range specs {
		functions := named(s.program.Functions, spec.Kernel.Value)
		if len(functions) == 0 {
			return nil, manifest.Errorf(spec.File, spec.Kernel.Line, "%s", s.noSuchFunction(spec.Kernel.Value))
		}
		for _, f := range launching(functions) {
			if !slices.ContainsFunc(chosen, func(c choice) bool { return c.Symbol == f.Symbol }) {
				chosen = append(chosen, choice{Function: f, spec: &specs[i]})
			}
		}
	}
	return chosen, nil
}

// launching leaves out the overloads that launch nothing, unless all are so.
func launching(functions []hostcode.Function) []hostcode.Function {
	isIdle := func(f hostcode.Function) bool { return len(f.Launches) == 0 }
	if some := slices.DeleteFunc(slices.Clone(functions), isIdle); len(some) > 0 {
		return some
	}
	return functions
}

func (s *Set) noSuchFunction(name string) string {
	var names []string
	for _, f := range s.program.Functions {
		if len(f.Launches) > 0 {
			names = append(names, f.Template().Name)
		}
	}
	text := fmt.Sprintf("there is no host function %q", name)
	if len(names) > 0 {
		text += "; " + errs.Suggest(name, slices.Compact(names))
	}
	for _, skip := range s.Skipped {
		text += "\n" + skip.What + ": " + skip.Reason
	}
	return text
}

// Found builds the launchers that the files have. If there are none, the set is nil, and the skips may say why.
func (in Input) Found(
	ctx context.Context, host *toolchain.Host, kernels prepare.Request, iterationLimit uint64,
) (*Set, []campaign.Skip, error) {
	s, functions, skipped, err := in.find(ctx, host, kernels, iterationLimit)
	if len(functions) == 0 || err != nil {
		return nil, skipped, err
	}
	var chosen []choice
	for _, f := range functions {
		chosen = append(chosen, choice{Function: f})
	}
	err = s.start(ctx, chosen, false)
	if err == nil && len(s.Entries) > 0 {
		return s, nil, nil
	}
	skipped, err = skipIfInput(s.Skipped, err)
	return nil, skipped, errors.Join(err, s.Close())
}

// skipIfInput lets the kernels be tested by themselves if their host code cannot be.
func skipIfInput(skipped []campaign.Skip, err error) ([]campaign.Skip, error) {
	if !errs.IsInput(err) {
		return skipped, err
	}
	return append(skipped, campaign.Skip{What: "the launchers", Reason: firstError(err.Error()), Count: 1}), nil
}

var compilerError = lazy.Regexp(`(?m)^.*error: .*$`)

// firstError puts a compiler's on the first line, which is all that a summary shows.
func firstError(message string) string {
	headline, rest, _ := strings.Cut(message, "\n")
	if first := compilerError().FindString(rest); first != "" {
		return headline + " " + first + "\n" + rest
	}
	return message
}

func (in Input) find(
	ctx context.Context, host *toolchain.Host, kernels prepare.Request, iterationLimit uint64,
) (s *Set, functions []hostcode.Function, skipped []campaign.Skip, err error) {
	if kernels.Target != nil || kernels.Kernel != "" || kernels.Toolkit.Root == "" {
		return nil, nil, nil, nil
	}
	r := in.request(kernels)
	r.IterationLimit = iterationLimit
	if !r.anyFileMatches(mayLaunch()) { // which saves compiling the host's side of files that have only kernels
		return nil, nil, nil, nil
	}
	if s, err = in.compile(ctx, host, r, nil); err != nil {
		if in.Torch == "" || s != nil { // a flag that is wrong stays an error
			skipped, err = skipIfInput(nil, err)
		}
		return nil, nil, skipped, err
	}
	for i, skip := range s.Skipped {
		s.Skipped[i] = campaign.Skip{What: "the host code of " + skip.What, Reason: firstError(skip.Reason), Count: 1}
	}
	return s, s.program.Launchers(s.bindings.has), s.Skipped, nil
}

// start links the driver, and binds the manifests. A launcher that nobody has asked for is left out if it never runs.
func (s *Set) start(ctx context.Context, chosen []choice, isAskedFor bool) error {
	if err := s.link(ctx); err != nil {
		return err
	}
	session := s.host.NewSession()
	defer session.Close()
	driver, err := s.newDriver(session)
	if err != nil {
		return err
	}
	for _, c := range chosen {
		entry, err := s.newEntry(ctx, driver, c, isAskedFor)
		if unsupported := abi.AsUnsupported(err); unsupported != nil {
			skip := campaign.Skip{What: "the launcher " + c.Name, Reason: unsupported.Reason, Count: 1}
			s.Skipped = append(s.Skipped, skip)
			continue
		}
		if err != nil {
			return err
		}
		entry.kernels = s.kernelsOf(c.Function)
		s.Entries = append(s.Entries, entry)
	}
	return nil
}

const neverRunsReason = "no call with guessed arguments came to its end, so its kernels are fuzzed by themselves; " +
	"describe it in a manifest"

func (s *Set) newEntry(ctx context.Context, driver *launcher.Driver, c choice, isAskedFor bool) (*Entry, error) {
	if err := c.Err(); err != nil {
		return nil, abi.Unsupported("unsupported: " + err.Error())
	}
	if c.spec != nil {
		l, err := s.bind(c)
		return &Entry{Launcher: l}, err
	}
	blank, err := launcher.New(c.Function, &manifest.Spec{IsLauncher: true, Guessed: true}, s.IterationLimit)
	if errs.IsInput(err) { // our own guess failed, which is not the user's mistake
		return nil, abi.Unsupported("no manifest could be drafted: " + err.Error())
	}
	if err != nil {
		return nil, err
	}
	draft, err := blank.Draft(ctx, driver)
	if err != nil {
		return nil, err
	}
	if !draft.Runs && !isAskedFor {
		return nil, abi.Unsupported(neverRunsReason)
	}
	specs, err := manifest.Parse("the draft", draft.Text)
	if err != nil {
		return nil, err
	}
	c.spec = &specs[0]
	c.spec.Guessed = true
	l, err := s.bind(c)
	return &Entry{Launcher: l, Draft: draft.Text}, err
}

func (s *Set) bind(c choice) (*launcher.Launcher, error) {
	l, err := launcher.New(c.Function, c.spec, s.IterationLimit)
	reference := c.spec.Reference
	if err != nil || !reference.Given() {
		return l, err
	}
	functions := named(s.program.Functions, reference.Value)
	if len(functions) == 0 {
		return nil, manifest.Errorf(c.spec.File, reference.Line, "there is no host function %q", reference.Value)
	}
	for _, f := range functions { // of which one may fit this instance of a template
		if err = l.SetReference(f); err == nil {
			break
		}
	}
	return l, err
}

// Drafts returns the guessed manifests.
func (s *Set) Drafts() (drafts []string) {
	for i := 0; s != nil && i < len(s.Entries); i++ {
		drafts = append(drafts, s.Entries[i].Draft)
	}
	return drafts
}

// kernelsOf returns those that a launcher may launch.
func (s *Set) kernelsOf(f hostcode.Function) (kernels []abi.Kernel) {
	for number, m := range s.modules {
		for _, symbol := range f.Launches {
			k, _ := s.describe(host.KernelName{Module: number, Symbol: symbol})
			if k.File != "" && !m.code.IsLibrarys(k) {
				kernels = append(kernels, k)
			}
		}
	}
	return kernels
}

// Rest returns the request for the other kernels: those that have manifests, or that no launcher may launch.
func (s *Set) Rest(kernels prepare.Request, specs []manifest.Spec) prepare.Request {
	for _, entry := range s.Entries {
		for _, k := range entry.kernels {
			kernels.Launched = append(kernels.Launched, k.Template().Name)
		}
	}
	kernels = withoutHostFiles(kernels)
	kernels.Toolkit = s.Toolkit
	kernels.Sources = slices.DeleteFunc(slices.Clone(kernels.Sources), func(source frontend.Source) bool {
		return len(specs) == 0 && s.Toolkit.Torch.Root != "" && s.coversAll(source, kernels.Launched)
	})
	return kernels
}

// coversAll reports whether a file has no kernels but those, which saves compiling it again.
func (s *Set) coversAll(source frontend.Source, templates []string) bool {
	i := slices.IndexFunc(s.modules, func(m deviceModule) bool { return m.path == source.Path })
	return i >= 0 && !slices.ContainsFunc(s.modules[i].code.Kernels, func(k abi.Kernel) bool {
		return !s.modules[i].code.IsLibrarys(k) && !slices.Contains(templates, k.Template().Name)
	})
}

// Settings identifies the launchers and their manifests, which must not change when a campaign resumes.
func (s *Set) Settings() (settings []campaign.Setting) {
	if s == nil {
		return nil
	}
	var parts []string
	for _, file := range s.compiled {
		parts = append(parts, cache.Hash(file.hostCode.Bitcode), cache.Hash(file.deviceCode))
	}
	settings = append(settings, campaign.Setting{Name: CodeSetting, Value: cache.Key(parts...)[:12]})
	names := files.UniqueNames{}
	for _, entry := range s.Entries {
		spec, _ := json.Marshal(entry.Spec) // it holds nothing that JSON cannot
		name := "the manifest of the launcher " + names.Take(entry.Function.Name)
		settings = append(settings, campaign.Setting{Name: name, Value: cache.Hash(spec)[:12]})
	}
	return settings
}

// CodeSetting is one that only a campaign with launchers has.
const CodeSetting = "the code of the launchers"
