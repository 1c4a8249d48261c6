package node

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
)

// A place is where a token of esbuild's output stands in the source.
type place struct {
	offset, line int
	name         string // as written, if esbuild renamed it
}

// readSourceMap returns the places by their offsets in the output. The format is ECMA-426.
func readSourceMap(sourceMap []byte, output, source string) (map[int]place, error) {
	var decoded struct {
		Mappings string
		Names    []string
	}
	if err := json.Unmarshal(sourceMap, &decoded); err != nil {
		return nil, err
	}
	outputColumns, sourceColumns := columnsOf(output), columnsOf(source)
	places := map[int]place{}
	var line, column, name int
	for outputLine, segments := range strings.Split(decoded.Mappings, ";") {
		outputColumn := 0
		for segment := range strings.SplitSeq(segments, ",") {
			steps := decodeSegment(segment)
			if len(steps) < 4 {
				continue
			}
			outputColumn += steps[0]
			line += steps[2]
			column += steps[3]
			at := place{offset: sourceColumns.offset(line, column), line: line + 1}
			if len(steps) > 4 {
				name += steps[4]
				at.name = decoded.Names[name]
			}
			places[outputColumns.offset(outputLine, outputColumn)] = at
		}
	}
	return places, nil
}

// decodeSegment reads base64 numbers of variable length, whose lowest bit is the sign.
func decodeSegment(segment string) (numbers []int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	value, shift := 0, 0
	for _, letter := range segment {
		digit := strings.IndexRune(digits, letter)
		value |= (digit & 31) << shift
		shift += 5
		if digit&32 != 0 {
			continue
		}
		number := value >> 1
		if value&1 != 0 {
			number = -number
		}
		numbers = append(numbers, number)
		value, shift = 0, 0
	}
	return numbers
}

// columns holds, for each line, the byte offset of each column. A source map counts columns in UTF-16 units.
type columns [][]int32

func columnsOf(text string) columns {
	lines := columns{nil}
	for offset, letter := range text {
		last := len(lines) - 1
		for range utf16.RuneLen(letter) {
			lines[last] = append(lines[last], int32(offset))
		}
		isLoneReturn := letter == '\r' && !strings.HasPrefix(text[offset:], "\r\n")
		if letter == '\n' || letter == '\u2028' || letter == '\u2029' || isLoneReturn {
			lines = append(lines, nil)
		}
	}
	return lines
}

func (c columns) offset(line, column int) int {
	if line >= len(c) || len(c[line]) == 0 {
		return 0
	}
	return int(c[line][min(column, len(c[line])-1)])
}

// A cursor follows a walk of the tree through esbuild's output, since the parser keeps no positions.
type cursor struct {
	output, source string
	places         map[int]place
	at             int
}

// A span is a token's range in the source. Its line is 0 if esbuild made the token up.
type span struct {
	place
	end int
}

// take moves past the next such token. Only keywords and punctuation lie before it, so it is near.
func (c *cursor) take(token string) span {
	const farthest = 200
	for at := c.at; at < min(c.at+farthest, len(c.output)) && token != ""; at++ {
		end := at + len(token)
		if !strings.HasPrefix(c.output[at:], token) || splitsWord(c.output, at) || splitsWord(c.output, end) {
			continue
		}
		c.at = end
		found := c.places[at]
		return span{found, tokenEnd(c.source, found.offset)}
	}
	return span{}
}

// sees reports whether a token comes next, but for the ends of a head such as `if (a)` or `() =>`.
func (c *cursor) sees(token string) bool {
	return strings.HasPrefix(strings.TrimLeft(c.output[c.at:], "()=>; \n"), token)
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func splitsWord(text string, at int) bool {
	return at > 0 && at < len(text) && isWordByte(text[at-1]) && isWordByte(text[at])
}

// tokenEnd finds the end of the word, number or string that starts at an offset. Any other token is one byte.
func tokenEnd(text string, start int) int {
	end := start + 1
	if start < len(text) && strings.ContainsRune("\"'`", rune(text[start])) {
		for ; end < len(text) && text[end] != text[start]; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		return end + 1
	}
	for splitsWord(text, end) {
		end++
	}
	return end
}
