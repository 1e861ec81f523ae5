package campaign

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
)

const (
	storeName    = "campaign.db"
	storeVersion = 1
)

const schema = `
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE units (
	key     TEXT PRIMARY KEY, -- hash of the task's name and the input, or a name that was remembered
	task    TEXT NOT NULL,
	output  BLOB NOT NULL,    -- JSON
	elapsed INTEGER NOT NULL  -- nanoseconds that the campaign had run when this was committed
);
CREATE TABLE blobs (hash TEXT PRIMARY KEY, content BLOB NOT NULL);`

// A store is a campaign's SQLite file: its settings, its units' outputs and its blobs.
type store struct {
	db      *sql.DB
	path    string
	elapsed atomic.Int64 // at the last commit
}

func openStore(path string) (*store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// With these settings a killed process loses nothing. A power cut may lose
	// the last commits, whole, and their units are then run again.
	const pragmas = "_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=busy_timeout(10000)"
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: pragmas}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &store{db: db, path: path}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// prepare creates the tables of a new store, or checks the version of an existing one.
func (s *store) prepare() error {
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return s.explain(err)
	}
	switch {
	case version > storeVersion:
		return errs.Inputf("%s has format %d, and this irsift reads up to %d; use a newer irsift",
			s.path, version, storeVersion)
	case version == 0:
		return s.exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, storeVersion))
	default:
		var elapsed int64
		err := s.db.QueryRow("SELECT coalesce(max(elapsed), 0) FROM units").Scan(&elapsed)
		s.elapsed.Store(elapsed)
		return s.explain(err)
	}
}

// explain adds the store's path to an error, and a remedy if there is one.
func (s *store) explain(err error) error {
	if err == nil {
		return nil
	}
	remedy := ""
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff { // without the extended code
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
			remedy = "; the disk may be full"
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			remedy = "; restore it from a copy, or choose a new --campaign-dir"
		}
	}
	return fmt.Errorf("campaign store %s: %w%s", s.path, err, remedy)
}

func (s *store) exec(statement string, args ...any) error {
	_, err := s.db.Exec(statement, args...)
	return s.explain(err)
}

func (s *store) settings() (settings []Setting, err error) {
	rows, err := s.db.Query("SELECT name, value FROM settings ORDER BY rowid")
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		var setting Setting
		if err := rows.Scan(&setting.Name, &setting.Value); err != nil {
			return nil, s.explain(err)
		}
		settings = append(settings, setting)
	}
	return settings, s.explain(rows.Err())
}

func (s *store) saveSettings(settings []Setting) error {
	tx, err := s.db.Begin()
	if err != nil {
		return s.explain(err)
	}
	for _, setting := range settings {
		_, err := tx.Exec("INSERT OR IGNORE INTO settings VALUES (?, ?)", setting.Name, setting.Value)
		if err != nil {
			return s.explain(errors.Join(err, tx.Rollback()))
		}
	}
	return s.explain(tx.Commit())
}

// commit keeps the first result of a unit, however often it is delivered.
func (s *store) commit(unit Unit, output []byte, elapsed time.Duration) error {
	s.elapsed.Store(int64(elapsed))
	return s.exec("INSERT OR IGNORE INTO units VALUES (?, ?, ?, ?)", unit.Key, unit.Task, output, int64(elapsed))
}

func (s *store) committed(key string) (found bool, err error) {
	err = s.db.QueryRow("SELECT count(*) FROM units WHERE key = ?", key).Scan(&found)
	return found, s.explain(err)
}

func (s *store) output(key string) (output []byte, elapsed time.Duration, err error) {
	err = s.db.QueryRow("SELECT output, elapsed FROM units WHERE key = ?", key).Scan(&output, &elapsed)
	return output, elapsed, s.explain(err)
}

// A Blob names stored bytes by their hash. The empty Blob names no bytes.
type Blob string

// Blobs hold what is too large to repeat in units' inputs and outputs.
type Blobs interface {
	Put(content []byte) (Blob, error)
	Get(blob Blob) ([]byte, error)
}

// Blobs returns the campaign's blobs.
func (c *Campaign) Blobs() Blobs { return c.store }

// Put implements Blobs.
func (s *store) Put(content []byte) (Blob, error) {
	if len(content) == 0 {
		return "", nil
	}
	hash := cache.Hash(content)
	return Blob(hash), s.exec("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hash, content)
}

// Get implements Blobs.
func (s *store) Get(blob Blob) (content []byte, err error) {
	if blob != "" {
		err = s.db.QueryRow("SELECT content FROM blobs WHERE hash = ?", string(blob)).Scan(&content)
	}
	return content, s.explain(err)
}

// PutJSON stores a value as a blob.
func PutJSON[T any](blobs Blobs, value T) (Blob, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return blobs.Put(text)
}

// GetJSON returns what PutJSON stored.
func GetJSON[T any](blobs Blobs, blob Blob) (value T, err error) {
	text, err := blobs.Get(blob)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
