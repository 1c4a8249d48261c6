package pin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
)

// A Part is a file, or a folder of files, that is approved as one. Its digest
// is over the values, so a comment or a line ending asks nobody anything.
type Part struct {
	Name   string
	Digest ledger.Hash

	path   string // relative to the root if inside it
	folder bool
	text   string
}

// Of makes a part of a document that is already parsed.
func Of(name string, doc *config.Document) Part {
	return Part{Name: name, Digest: digest([]*config.Document{doc}), path: doc.Name, text: plain(doc.Text)}
}

// Absent stands for a file that is not there, so that deleting one is a change.
// path has no extension.
func Absent(name, path string) Part { return Part{Name: name, Digest: digest(nil), path: path} }

// Read makes a part of the file or folder at path.
func Read(p *project.Project, name, path string) (Part, error) {
	part := Part{Name: name, path: p.Rel(path)}
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		part.folder, files = true, nil
		for _, entry := range entries {
			if isDocument(entry.Name()) && !entry.IsDir() {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	var docs []*config.Document
	for _, file := range files {
		doc, err := p.Load(file)
		if err != nil {
			return part, err
		}
		if docs = append(docs, doc); part.folder {
			part.text += "# " + filepath.Base(file) + "\n"
		}
		part.text += plain(doc.Text)
	}
	part.Digest = digest(docs)
	return part, nil
}

func plain(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

// isDocument leaves out hidden files, and the canaries that may lie beside a battery.
func isDocument(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))) &&
		!strings.HasPrefix(name, ".") && name != "canaries.local.json"
}

func digest(docs []*config.Document) ledger.Hash {
	digests := []string{}
	for _, doc := range docs {
		digests = append(digests, doc.Digest())
	}
	slices.Sort(digests)
	return ledger.SumJSON(digests)
}

// stem is the path without its extension, for a part such as the contract, which may be YAML or JSON; or "".
func (part Part) stem() string {
	stem := strings.TrimSuffix(part.path, filepath.Ext(part.path))
	if part.folder || filepath.Base(stem) != part.Name {
		return ""
	}
	return stem
}

// spellings are the paths at which the part may lie.
func (part Part) spellings() []string {
	if stem := part.stem(); stem != "" {
		return []string{stem + ".yaml", stem + ".yml", stem + ".json"}
	}
	return []string{part.path}
}

// digestIn returns the digest of the part as a commit has it, or "" if that can't be read.
func (part Part) digestIn(commit *project.Upstream) ledger.Hash {
	files := []string{part.path}
	if part.folder || part.stem() != "" {
		dir := part.path
		if !part.folder {
			dir = filepath.Dir(dir)
		}
		listed, err := commit.List(dir)
		if err != nil || len(listed) == 0 {
			return ""
		}
		files = slices.DeleteFunc(listed, func(file string) bool {
			return !isDocument(filepath.Base(file)) || !part.folder && !slices.Contains(part.spellings(), file)
		})
	}
	var docs []*config.Document
	for _, file := range files {
		data, err := commit.Read(file)
		if err != nil {
			return ""
		}
		doc, err := config.Parse(file, data)
		if err != nil {
			return ""
		}
		docs = append(docs, doc)
	}
	return digest(docs)
}
