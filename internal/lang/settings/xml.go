package settings

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// An Element is a part of an XML document, without comments and layout.
type Element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []*Element `xml:",any"`
}

// XML returns a document's root.
func XML(text string) (*Element, error) {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "?")))
	decoder.Entity = xml.HTMLEntity
	// The text is already decoded, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	root := new(Element)
	return root, decoder.Decode(root)
}

// Name is the element's, without its namespace.
func (e *Element) Name() string { return e.XMLName.Local }

// Child returns the first child of a name, or an empty element.
func (e *Element) Child(name string) *Element {
	for _, child := range e.Children {
		if child.Name() == name {
			return child
		}
	}
	return new(Element)
}

// Value is the element's own text.
func (e *Element) Value() string { return strings.Join(strings.Fields(e.Text), " ") }

// String spells the element, so that equal ones give equal text.
func (e *Element) String() string {
	return fmt.Sprintf("<%s %q %q %v>", e.Name(), e.Attributes, e.Value(), e.Children)
}
