package config

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/viper"
)

// readSettings lays the environment over the file, and applies each key.
// Viper is handed every value as the text that was typed: left to read the
// file itself, it would take the password 0123 for the number 83.
func (c *Config) readSettings(path string) error {
	keys := c.keys()
	file, err := readYAML(path, keys)
	if err != nil {
		return err
	}
	if err := checkEnvironment(keys); err != nil {
		return err
	}
	if slices.ContainsFunc(keys, func(k key) bool { return k.secret && file.values[k.name] != nil && file.values[k.name] != "" }) {
		c.noteIfExposed(path)
	}
	layers := viper.New()
	if err := layers.MergeConfigMap(file.values); err != nil {
		return err
	}
	for _, k := range keys {
		if k.pairs != nil {
			continue // has no variable, and readYAML has filled it
		}
		layers.MustBindEnv(k.name, variable(k.name))
		if err := k.apply(layers.Get(k.name)); err != nil {
			where := file.at(file.lines[k.name])
			if os.Getenv(variable(k.name)) != "" {
				where = variable(k.name)
			}
			return errorAt(where, "%s %v", k.name, err)
		}
	}
	return nil
}

// noteIfExposed passes Windows over, where a file's mode says nothing of who may read it.
func (c *Config) noteIfExposed(path string) {
	const groupOrOthersRead = 0o044
	info, err := os.Stat(path)
	if err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && info.Mode()&groupOrOthersRead != 0 {
		c.Exposed = append(c.Exposed, path)
	}
}

func (k key) apply(value any) error {
	switch value := value.(type) {
	case []string:
		return k.list(value)
	case string:
		switch {
		case k.secret:
			return k.scalar(value)
		case k.list != nil:
			return k.list(split(value, ","))
		case strings.TrimSpace(value) != "":
			return k.scalar(strings.TrimSpace(value))
		}
	}
	return nil
}

// checkEnvironment refuses a misspelt variable, which would go unnoticed.
func checkEnvironment(keys []key) error {
	var known []string
	for _, k := range keys {
		if k.pairs == nil {
			known = append(known, variable(k.name))
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, envPrefix) || slices.Contains(known, name) {
			continue
		}
		if meant, ok := Nearest(name, known); ok {
			return errorAt(name, "no such variable; did you mean %s?", meant)
		}
	}
	return nil
}

// split cuts text at any of the separators, and drops blanks and empty parts.
func split(text, separators string) []string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
