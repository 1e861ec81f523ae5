// Package corpus keeps the test cases of a kernel or a launcher in folders: the campaign's own, and that of --corpus.
package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// Folders are where one corpus goes.
type Folders struct {
	campaign *campaign.Campaign
	own      string // in the campaign's folder
	users    string // under --corpus, if that is given
}

// Open returns the folders of that name, and the cases that the user's had when the campaign began. A corpus that is
// alone in its campaign needs no folder of its own under the root.
func Open(c *campaign.Campaign, root, name string, isAlone bool) (f Folders, seeds []campaign.Blob, err error) {
	f = Folders{campaign: c, own: filepath.Join(c.Dir, "corpus", name)}
	if root == "" {
		return f, nil, nil
	}
	f.users = filepath.Join(root, name)
	if isAlone && !files.Exists(f.users) {
		f.users = root
	}
	// The campaign adds to the folder, and must not resume from what it added.
	seeds, err = campaign.Remember(c, "the seeds of "+name, func() ([]campaign.Blob, error) {
		return readSeeds(f.users, c.Blobs())
	})
	return f, seeds, err
}

func readSeeds(dir string, blobs campaign.Blobs) (seeds []campaign.Blob, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errs.Inputf("--corpus: %w", err)
	}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := (files.Input{Path: path}).CheckSize(); err != nil {
			return nil, fmt.Errorf("--corpus: %w", err)
		}
		content, err := os.ReadFile(path) // raw bytes, which may well start like a byte-order mark
		if err != nil {
			return nil, errs.Inputf("--corpus: %w", err)
		}
		blob, err := blobs.Put(content)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, blob)
	}
	return seeds, nil
}

// Add writes an encoded case.
func (f Folders) Add(encoded []byte) (err error) {
	name := cache.Hash(encoded)[:32]
	// A resumed campaign fills a gap first, and a case from past it may then add nothing.
	// Until then the case waits in the store, or the campaign's folder would keep a stray file.
	if !f.campaign.HasGap() {
		err = files.Write(filepath.Join(f.own, name), encoded)
	}
	if f.users != "" {
		err = errors.Join(err, files.Write(filepath.Join(f.users, name), encoded))
	}
	return err
}
