package company

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"
)

var topics = []string{
	"Angebot für Gehäuseteile", "Delivery schedule", "Rechnung", "Quarterly figures", "Größenänderung der Halle",
	"Trade fair stand", "Prüfbericht", "Price list & discounts", "Urlaubsplanung", "Service contract <draft>",
}

var sentences = []string{
	"Vielen Dank für Ihre schnelle Rückmeldung.",
	"The samples left our warehouse this morning.",
	"Der Preis beträgt 1.250 € zuzüglich Versand.",
	"Could you confirm the quantities by Friday?",
	"Die Maße stehen in der Zeichnung auf Seite 3.",
	"We have moved the audit to the second week of the month.",
	"Bitte prüfen Sie die geänderten Lieferbedingungen.",
	"I will be out of the office until Tuesday.",
	"Schöne Grüße aus der Fertigung.",
	"Nothing has changed in the terms of payment.",
}

func (b *Builder) subject() string {
	return oneOf(b, topics) + " " + strconv.Itoa(1000+b.random.IntN(9000))
}

func (b *Builder) lines(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = oneOf(b, sentences)
	}
	return lines
}

func (b *Builder) paragraph() string { return plainText(b.lines(2 + b.random.IntN(8))) }

func plainText(lines []string) string { return strings.Join(lines, "\r\n") + "\r\n" }

// western encodes text that is known to fit Windows-1252.
func western(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		c, _ := charmap.Windows1252.EncodeRune(r)
		out = append(out, c)
	}
	return out
}

const corpusBytes = 256 << 10

var corpus = sync.OnceValue(func() []byte {
	b := &Builder{random: rand.New(rand.NewPCG(1, 1))}
	return western(plainText(b.lines(corpusBytes / 30)))
})

// longText gives up to half the corpus of Windows-1252 text, without allocating.
func (b *Builder) longText(size int) []byte {
	return corpus()[b.random.IntN(corpusBytes/2):][:size:size]
}

func (b *Builder) picture() image.Image {
	palette := color.Palette{color.White, color.RGBA{R: uint8(b.random.UintN(200)), G: 90, B: uint8(b.random.UintN(256)), A: 255}}
	tiles := image.NewPaletted(image.Rect(0, 0, 32, 32), palette)
	for i := range tiles.Pix {
		tiles.Pix[i] = uint8(i/8+i/256) % 2
	}
	return tiles
}

func (b *Builder) jpeg() []byte {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, b.picture(), nil) // a valid image, into memory
	return out.Bytes()
}

// logo is made once, since each PNG costs a whole compressor.
var logo = sync.OnceValue(func() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, NewBuilder(0, Anna).picture()) // a valid image, into memory
	return out.Bytes()
})
