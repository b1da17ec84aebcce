package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// maxFileSize holds a list of some 100,000 mailboxes.
const maxFileSize = 16 << 20

// yamlFile is the configuration file, checked for shape. Its errors name lines and
// keys but never values, since a slip of the hand can put a secret in any.
type yamlFile struct {
	path   string
	keys   []key
	values map[string]any // string or []string, by full key name
	lines  map[string]int
}

func readYAML(path string, keys []key) (*yamlFile, error) {
	raw, err := readBounded(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorAt(path, "no such file: copy config.example.yaml there, or name another with --config")
	}
	if err != nil {
		return nil, errorAt("", "cannot read the configuration: %v", err)
	}
	f := &yamlFile{path: path, keys: keys, values: map[string]any{}, lines: map[string]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(raw))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return f, nil
		case err != nil:
			return nil, f.syntaxError(err)
		}
		if err := f.readSection("", document.Content[0]); err != nil {
			return nil, err
		}
	}
}

func readBounded(path string) ([]byte, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	raw, err := io.ReadAll(io.LimitReader(in, maxFileSize+1))
	if len(raw) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return raw, err
}

func (f *yamlFile) at(line int) string { return fmt.Sprintf("%s, line %d", f.path, line) }

func (f *yamlFile) syntaxError(err error) error {
	const quoting = "put a value that holds punctuation in single quotes"
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(problem, "anchor"): // the parser's only messages that quote the input
		return errorAt(f.path, "not valid YAML: a value begins with * or &; %s", quoting)
	case strings.Contains(problem, "UTF-"), strings.Contains(problem, "control characters"):
		return errorAt(f.path, "not UTF-8 text: save the file as UTF-8")
	}
	return errorAt(f.path, "not valid YAML: %s. Indent with plain spaces, not tabs, leave a plain space after each colon, and %s", problem, quoting)
}

func (f *yamlFile) readSection(prefix string, node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return errorAt(f.at(node.Line), `expected lines of the form "key: value" here`)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := f.readEntry(prefix, pair[0], followAlias(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func (f *yamlFile) readEntry(prefix string, label, value *yaml.Node) error {
	name := prefix + strings.ToLower(label.Value)
	if first, seen := f.lines[name]; seen {
		return errorAt(f.at(label.Line), "%s is given twice, first on line %d", name, first)
	}
	f.lines[name] = label.Line
	for _, k := range f.keys {
		if strings.HasPrefix(k.name, name+".") {
			return f.readSection(name+".", value)
		}
		if k.name == name {
			return f.readSetting(k, label, value)
		}
	}
	name = prefix + keyName.FindString(label.Value)
	return errorAt(f.at(label.Line), "unknown key %q%s", name, f.suggest(strings.ToLower(name)))
}

// keyName stops where a value begins that a missing space has joined to its key.
var keyName = regexp.MustCompile(`^[\pL\pN_.-]*`)

func (f *yamlFile) suggest(name string) string {
	var names, misplaced []string
	for _, k := range f.keys {
		section, _, _ := strings.Cut(k.name, ".")
		names = append(names, k.name, section)
		if lastPart(k.name) == lastPart(name) {
			misplaced = append(misplaced, k.name)
		}
	}
	if meant, ok := Nearest(name, names); ok {
		return didYouMean(meant)
	}
	if len(misplaced) > 0 {
		return didYouMean(misplaced...) + " Check the indentation."
	}
	for _, known := range names {
		if strings.HasPrefix(known, name) {
			return didYouMean(known)
		}
	}
	return "; config.example.yaml shows every key"
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (f *yamlFile) readSetting(k key, label, node *yaml.Node) (err error) {
	switch {
	case k.secret && isMangled(label, node):
		err = errors.New("holds characters that mean something to YAML: put it in single quotes")
	case isNull(node):
	case k.pairs != nil:
		return f.readOverrides(k, node)
	case k.list != nil && node.Kind == yaml.SequenceNode:
		f.values[k.name], err = scalars(node.Content)
	default:
		f.values[k.name], err = scalar(node)
	}
	if err != nil {
		return errorAt(f.at(label.Line), "%s %v", k.name, err)
	}
	return nil
}

// isMangled reports whether YAML took part of an unquoted secret for its own
// syntax: a list, an anchor, a tag, a null, or a comment as in "abc #1".
func isMangled(label, node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 {
		return true
	}
	comment := label.LineComment + node.LineComment
	cut := len(comment) > 1 && comment[1] != ' '
	return node.Style == 0 && (cut || isNull(node) && node.Value != "")
}

func (f *yamlFile) readOverrides(k key, list *yaml.Node) error {
	const form = "%s must be a list of entries such as {from: old, to: new}"
	if list.Kind != yaml.SequenceNode {
		return errorAt(f.at(list.Line), form, k.name)
	}
	lines := map[string]int{}
	for _, entry := range list.Content {
		rule, err := readOverride(followAlias(entry))
		if err != nil {
			return errorAt(f.at(entry.Line), form+": this one %v", k.name, err)
		}
		if k.check != nil {
			if err := k.check(rule); err != nil {
				return errorAt(f.at(entry.Line), "%s %v", k.name, err)
			}
		}
		from := strings.ToLower(rule.From)
		if first, seen := lines[from]; seen {
			return errorAt(f.at(entry.Line), "%s has a rule for %q already, on line %d", k.name, rule.From, first)
		}
		lines[from] = entry.Line
		*k.pairs = append(*k.pairs, rule)
	}
	return nil
}

func readOverride(entry *yaml.Node) (rule Override, err error) {
	if entry.Kind != yaml.MappingNode {
		return rule, errors.New("has no keys")
	}
	fields := map[string]*string{"from": &rule.From, "to": &rule.To}
	for pair := range slices.Chunk(entry.Content, 2) {
		name := keyName.FindString(pair[0].Value)
		field := fields[strings.ToLower(name)]
		if field == nil || *field != "" {
			return rule, fmt.Errorf("has the unknown or repeated key %q", name)
		}
		*field, err = scalar(pair[1])
		if err != nil {
			return rule, err
		}
	}
	if strings.TrimSpace(rule.From) == "" || strings.TrimSpace(rule.To) == "" {
		return rule, errors.New("lacks from or to")
	}
	return rule, nil
}

func scalars(nodes []*yaml.Node) ([]string, error) {
	var values []string
	for _, node := range nodes {
		value, err := scalar(node)
		value = strings.TrimSpace(value)
		if err != nil || value == "" {
			return nil, errors.New(`must be a list of names: put one that holds a colon, such as 'PUB::', in single quotes`)
		}
		values = append(values, value)
	}
	return values, nil
}

// scalar gives a value as it was typed, whatever type YAML would give it.
func scalar(node *yaml.Node) (string, error) {
	node = followAlias(node)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errors.New("takes one value, not a list or further keys")
	case strings.ContainsFunc(node.Value, unicode.IsControl):
		return "", errors.New("holds a line break or control character: put a value with backslashes in single quotes")
	}
	return node.Value, nil
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }
