package style_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The statement in the header of an if or a switch may only name the value that is tested.
func TestNoHeaderHidesAnAction(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if hidesAction(node) {
				t.Errorf("%s: make this header two statements", files.Position(node.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestHidesAction(t *testing.T) {
	for statement, want := range map[string]bool{
		"if err := f(); err != nil {}":      false,
		"if s.n, ok = f(); !ok {}":          false,
		"switch n := f(); { case n > 1: }":  false,
		"if delete(m, k); done {}":          true,
		"if n++; n > 1 {}":                  true,
		"if n += 2; n > 1 {}":               true,
		"if s.a = 1; s.b {}":                true,
		"if list = append(list, x); all {}": true,
		"switch n := f(); m { case 1: }":    true,
	} {
		function, err := parser.ParseExpr("func() {" + statement + "}")
		if err != nil {
			t.Fatal(err)
		}
		if got := hidesAction(function.(*ast.FuncLit).Body.List[0]); got != want {
			t.Errorf("%s: got %t", statement, got)
		}
	}
}

func hidesAction(node ast.Node) bool {
	header, tested := headerOf(node)
	if header == nil {
		return false
	}
	assignment, ok := header.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return true
	}
	return !slices.ContainsFunc(assignment.Lhs, func(assigned ast.Expr) bool { return reads(tested, assigned) })
}

// headerOf gives the statement before the semicolon, and the expressions that choose a branch.
func headerOf(node ast.Node) (header ast.Stmt, tested []ast.Expr) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Expr{node.Cond}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			tested = append(tested, node.Tag)
		}
		for _, clause := range node.Body.List {
			tested = append(tested, clause.(*ast.CaseClause).List...)
		}
		return node.Init, tested
	}
	return nil, nil
}

func reads(tested []ast.Expr, value ast.Expr) bool {
	for _, expression := range tested {
		for node := range ast.Preorder(expression) {
			if part, ok := node.(ast.Expr); ok && types.ExprString(part) == types.ExprString(value) {
				return true
			}
		}
	}
	return false
}
