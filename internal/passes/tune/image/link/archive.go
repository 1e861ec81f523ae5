package link

// This file reads and writes static libraries, in the format of GNU ar and llvm-ar. lld needs no index of symbols.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/files"
)

const (
	archiveMagic = "!<arch>\n"
	thinMagic    = "!<thin>\n" // of one that only names its members' files

	headerSize = 60
	nameEnd    = 16
	sizeStart  = 48
	sizeEnd    = 58
)

type member struct {
	name    string
	content []byte
}

func isArchive(content []byte) bool {
	return bytes.HasPrefix(content, []byte(archiveMagic)) || bytes.HasPrefix(content, []byte(thinMagic))
}

var errDamagedArchive = errors.New("is a damaged archive")

// readArchive returns the members of the archive that has that path and content.
func readArchive(path string, content []byte) (members []member, err error) {
	thin := bytes.HasPrefix(content, []byte(thinMagic))
	var longNames string
	for rest := content[len(archiveMagic):]; len(rest) >= headerSize; {
		name := strings.TrimSpace(string(rest[:nameEnd]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[sizeStart:sizeEnd])))
		rest = rest[headerSize:]
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		if thin && !isTable {
			size = 0
		}
		if err != nil || size < 0 || size > len(rest) {
			return nil, errDamagedArchive
		}
		data := rest[:size]
		rest = rest[min(len(rest), size+size%2):]
		if name == "//" {
			longNames = string(data)
		}
		if isTable {
			continue
		}
		name, err = memberName(name, longNames)
		if err == nil && thin {
			data, err = os.ReadFile(files.Resolve(filepath.Dir(path), name))
		}
		if err != nil {
			return nil, err
		}
		members = append(members, member{name: name, content: data})
	}
	return members, nil
}

// memberName reads a header's "name/", or its "/offset" into the table of long names.
func memberName(field, longNames string) (string, error) {
	digits, isLong := strings.CutPrefix(field, "/")
	if !isLong {
		return strings.TrimSuffix(field, "/"), nil
	}
	offset, err := strconv.Atoi(strings.TrimRight(digits, " /"))
	if err != nil || offset < 0 || offset > len(longNames) {
		return "", errDamagedArchive
	}
	name, _, _ := strings.Cut(longNames[offset:], "/\n")
	return name, nil
}

func writeArchive(members []member) []byte {
	archive := []byte(archiveMagic)
	add := func(name string, content []byte) {
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8d%-10d`\n", name, 0, 0, 0, 644, len(content))
		archive = append(archive, content...)
		if len(content)%2 != 0 {
			archive = append(archive, '\n')
		}
	}
	var longNames []byte
	offsets := make([]int, len(members))
	for i, m := range members {
		offsets[i] = len(longNames)
		longNames = append(longNames, m.name+"/\n"...)
	}
	add("//", longNames)
	for i, m := range members {
		add(fmt.Sprint("/", offsets[i]), m.content)
	}
	return archive
}
