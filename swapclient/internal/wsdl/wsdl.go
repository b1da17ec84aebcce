// Package wsdl reads from a site's WSDL what SWAP's four reading operations
// need, and writes their requests.
package wsdl

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The reading operations. No other is ever placed.
const (
	GetWorkgroupStorage = "GetWorkgroupStorage"
	GetFolderList       = "GetFolderList"
	GetObject           = "GetObject"
	GetLargeProperty    = "GetLargeProperty"
)

// Operations lists the reading operations. Only the first is optional.
var Operations = []string{GetWorkgroupStorage, GetFolderList, GetObject, GetLargeProperty}

// Port is one way to call the server.
type Port struct {
	Address    string // as the WSDL has it; empty where it names none
	SOAP12     bool
	Operations map[string]*Operation
	Unplaced   map[string]error // why an operation is missing from Operations
}

// Loader fetches an imported document.
type Loader func(location *url.URL) ([]byte, error)

const (
	maxDocuments = 32
	maxPorts     = 64
	soap12       = "http://schemas.xmlsoap.org/wsdl/soap12/"
)

// Parse gives the ports that offer every required operation, the best first.
func Parse(data []byte, location *url.URL, load Loader) ([]Port, error) {
	d := &definitions{load: load, seen: map[string]bool{location.String(): true}, named: map[component][]*node{}}
	if err := d.read(data, location); err != nil {
		return nil, err
	}
	var ports []Port
	problem := errors.New("it has no SOAP binding")
	fewest := len(Operations) + 1
	for _, port := range d.ports() {
		var missing []error
		for _, name := range Operations[1:] {
			if err := port.Unplaced[name]; err != nil {
				missing = append(missing, err)
			}
		}
		if missing == nil {
			ports = append(ports, port)
		} else if len(missing) < fewest {
			problem, fewest = errors.Join(missing...), len(missing)
		}
	}
	if ports == nil {
		return nil, errors.Join(problem, d.importProblem)
	}
	// ZSI takes only SOAP 1.1, whatever else is on offer.
	slices.SortStableFunc(ports, func(a, b Port) int { return a.rank() - b.rank() })
	return ports, nil
}

func (p Port) rank() int {
	rank := len(p.Unplaced)
	if p.SOAP12 {
		rank += 2
	}
	return rank
}

// component names a top-level element of a WSDL or a schema, within any namespace.
type component struct{ kind, name string }

type definitions struct {
	load          Loader
	seen          map[string]bool
	named         map[component][]*node
	bindings      []*node
	servicePorts  []*node
	importProblem error
}

func (d *definitions) read(data []byte, location *url.URL) error {
	root, err := parseDocument(data)
	if err == nil {
		d.index(root, location)
	}
	return err
}

func (d *definitions) index(parent *node, location *url.URL) {
	for _, n := range parent.children {
		switch kind := n.name.Local; kind {
		case "types", "schema":
			d.index(n, location)
		case "import", "include":
			d.follow(cmp.Or(n.attr("location"), n.attr("schemaLocation")), location)
		case "service":
			d.servicePorts = append(d.servicePorts, n.all("port")...)
		default:
			if kind == "binding" {
				d.bindings = append(d.bindings, n)
			}
			key := component{kind, n.attr("name")}
			d.named[key] = append(d.named[key], n)
		}
	}
}

// follow reads an import. One that fails matters only if something is then missing.
func (d *definitions) follow(reference string, base *url.URL) {
	location, err := base.Parse(reference)
	if reference == "" || err != nil || d.seen[location.String()] || len(d.seen) > maxDocuments {
		return
	}
	d.seen[location.String()] = true
	data, err := d.load(location)
	if err == nil {
		err = d.read(data, location)
	}
	if err != nil && d.importProblem == nil {
		d.importProblem = fmt.Errorf("its import %s: %w", location.Redacted(), err)
	}
}

// find looks a component up. Handwritten WSDLs often get the prefix wrong, so
// the namespace only settles a tie.
func (d *definitions) find(kind string, name xml.Name) *node {
	candidates := d.named[component{kind, name.Local}]
	if len(candidates) == 0 {
		return nil
	}
	return candidates[max(0, slices.IndexFunc(candidates[:min(len(candidates), maxDocuments)], func(n *node) bool {
		return n.inherited("targetNamespace") == name.Space
	}))]
}

func (d *definitions) ports() (ports []Port) {
	add := func(binding *node, address string) {
		protocol := binding.child("binding")
		if protocol != nil && strings.Contains(protocol.name.Space, "soap") && len(ports) < maxPorts {
			ports = append(ports, d.port(binding, address))
		}
	}
	for _, port := range d.servicePorts {
		add(d.find("binding", port.qname("binding")), port.child("address").attr("location"))
	}
	if ports == nil {
		for _, binding := range d.bindings {
			add(binding, "")
		}
	}
	return ports
}

func (d *definitions) port(binding *node, address string) Port {
	port := Port{
		Address: address, SOAP12: binding.child("binding").name.Space == soap12,
		Operations: map[string]*Operation{}, Unplaced: map[string]error{},
	}
	for _, name := range Operations {
		if operation, err := d.operation(binding, name, port.SOAP12); err != nil {
			port.Unplaced[name] = fmt.Errorf("operation %s %w", name, err)
		} else {
			port.Operations[name] = operation
		}
	}
	return port
}
