package explain

import (
	"fmt"
	"strings"
)

// LineList shortens "a.cu:3", "a.cu:4" to "a.cu:3, 4".
func LineList(lines []string) string {
	const most = 12
	var items []string
	previous := ""
	for _, line := range lines[:min(most, len(lines))] {
		file := line[:strings.LastIndexByte(line, ':')+1]
		if file == previous {
			line = line[len(file):]
		}
		items = append(items, line)
		previous = file
	}
	if len(lines) > most {
		items = append(items, fmt.Sprintf("and %d more", len(lines)-most))
	}
	return strings.Join(items, ", ")
}
