package client

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proctor/internal/project/disk"
)

// A Contract compares what proctor assumes with the client that is installed.
type Contract struct {
	Client  string   `json:"client"`
	Program string   `json:"program"`
	Version string   `json:"version"`
	Tested  string   `json:"tested_version"`
	Checked int      `json:"checked"`
	Missing []string `json:"missing"`
}

// Contract looks in the client's program for the name of each event, field and tool that proctor relies on.
func (c *Client) Contract() Contract {
	result := Contract{Client: c.Name, Tested: c.Tested, Missing: slices.Clone(c.words)}
	for _, e := range c.events {
		if !c.plugin {
			result.Missing = append(result.Missing, e.name)
		}
	}
	result.Checked = len(result.Missing)
	if result.Program, result.Version = findProgram(c.Program); result.Program == "" {
		result.Missing = []string{c.Program + " on PATH"}
		return result
	}
	for _, file := range codeOf(disk.Resolve(result.Program)) {
		result.Missing = notIn(file, result.Missing)
	}
	return result
}

func findProgram(name string) (path, version string) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	out, _ := exec.CommandContext(ctx, path, "--version").Output() // the version is then unknown
	return path, regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out))
}

// codeOf returns a program's file and, if that only starts the real one, the large files of its npm package and of those for its platforms.
func codeOf(program string) []string {
	const large = 100 << 10
	files, pkg := []string{program}, filepath.Dir(program)
	for !disk.Exists(filepath.Join(pkg, "package.json")) && pkg != "/" {
		pkg = filepath.Dir(pkg)
	}
	if !strings.Contains(pkg, "/node_modules/") {
		return files
	}
	siblings, _ := os.ReadDir(filepath.Dir(pkg))
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), strings.TrimSuffix(filepath.Base(pkg), "-ai")) {
			_ = filepath.WalkDir(disk.Resolve(filepath.Join(filepath.Dir(pkg), sibling.Name())), func(path string, entry fs.DirEntry, _ error) error {
				if stamp, _ := disk.StampOf(path); entry != nil && stamp.IsRegular() && stamp.Size > large && filepath.Ext(path) != ".md" {
					files = append(files, path)
				}
				return nil
			})
		}
	}
	return files
}

// notIn returns the words that a file lacks.
func notIn(path string, words []string) []string {
	f, err := os.Open(path)
	if err != nil {
		return words
	}
	defer f.Close()
	const overlap = 100
	buffer := make([]byte, 1<<20)
	for n, err := overlap, error(nil); len(words) > 0 && err == nil; copy(buffer, buffer[n:n+overlap]) {
		n, err = io.ReadFull(f, buffer[overlap:])
		words = slices.DeleteFunc(words, func(word string) bool { return bytes.Contains(buffer[:overlap+n], []byte(word)) })
	}
	return words
}
