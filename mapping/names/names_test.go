package names

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFoldEquatesWhatZimbraDoes(t *testing.T) {
	for _, pair := range [][2]string{
		{"Entwürfe", "ENTWURFE"}, {"Straße", "Strase"}, {"İzmir", "ızmır"}, {"Été", "ete"}, {"Việt", "viet"},
		{"ёлка", "ЕЛКА"}, {"Οδός", "ΟΔΟΣ"}, {"µ", "Μ"}, {"ſ", "S"}, {"Ａ", "ａ"}, {"Ⅳ", "ⅳ"}, {"end ", "end"}, {"Ǣ", "æ"},
	} {
		if Fold(pair[0]) != Fold(pair[1]) {
			t.Errorf("%q and %q are kept apart", pair[0], pair[1])
		}
	}
}

func TestFoldKeepsApartWhatZimbraDoes(t *testing.T) {
	for _, pair := range [][2]string{
		{"Straße", "Strasse"}, {"Müller", "Mueller"}, {" a", "a"}, {"ø", "o"}, {"Мой", "Мои"}, {"か", "が"}, {"가", "각"}, {"ﬁ", "f"}, {"ĳ", "i"}, {"ǆ", "d"},
	} {
		if Fold(pair[0]) == Fold(pair[1]) {
			t.Errorf("%q and %q are equated", pair[0], pair[1])
		}
	}
}

func TestFolder(t *testing.T) {
	for _, c := range []struct {
		name, want string
		repairs    []Repair
	}{
		{`Café \ Co`, `Café \ Co`, nil},
		{`Re: "A/B"`, "Re- 'A-B'", []Repair{Forbidden}},
		{"\ta\n", "a", []Repair{Forbidden, Blanks}},
		{" a ", "a", []Repair{Blanks}},
		{"Team 👩‍💻", "Team __", []Repair{Emoji}},
		{"Done ✔️", "Done ✔️", nil},
		{"", "Unnamed", []Repair{Empty}},
		{"..", "Unnamed..", []Repair{Empty}},
		{strings.Repeat("ü", 128), strings.Repeat("ü", 128), nil},
		{strings.Repeat("ü", 127) + " x", strings.Repeat("ü", 127), []Repair{TooLong}},
	} {
		if got, repairs := Folder(c.name); got != c.want || !slices.Equal(repairs, c.repairs) {
			t.Errorf("Folder(%q) = %q, %q; want %q, %q", c.name, got, repairs, c.want, c.repairs)
		}
	}
}

func TestRepairedNamesAreLegalAndStay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "ü", " ", ".", ":", "/", `\`, `"`, "\x00", "\n", "\xff", "😀", "\uFFFE", "\u200D", strings.Repeat("x", 60)}
	for range 3000 {
		var name string
		for range random.IntN(12) {
			name += pieces[random.IntN(len(pieces))]
		}
		for refused, repair := range map[string]func(string) (string, []Repair){`:/"`: Folder, `:\`: Tag} {
			legal, _ := repair(name)
			again, repairs := repair(legal)
			if again != legal || repairs != nil || !utf8.ValidString(legal) || utf8.RuneCountInString(legal) > maxLength ||
				strings.ContainsAny(legal, refused+"\x00\n😀\uFFFE") || legal != strings.TrimSpace(legal) {
				t.Fatalf("%q became %q, and then %q", name, legal, again)
			}
		}
	}
}
