// Prints the declarations of the installed compiler's ssa package that helpers.go needs, as a file of package main.
// That package is internal, and takes minutes to compile.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/printer"
	"go/token"
	"log"
	"os"
	"path"
	"path/filepath"
)

var positions = token.NewFileSet()

func parse(name string) *ast.File {
	file, err := parser.ParseFile(positions, name, nil, 0)
	if err != nil {
		log.Fatal(err)
	}
	return file
}

// A method goes by the name of its type.
func namesOf(declaration ast.Decl) (names []string) {
	switch it := declaration.(type) {
	case *ast.FuncDecl:
		if it.Recv == nil {
			return []string{it.Name.Name}
		} else if receiver, ok := it.Recv.List[0].Type.(*ast.Ident); ok {
			return []string{receiver.Name}
		}
	case *ast.GenDecl:
		for _, spec := range it.Specs {
			if named, ok := spec.(*ast.TypeSpec); ok {
				names = append(names, named.Name.Name)
			}
		}
	}
	return names
}

func main() {
	declared := map[string][]ast.Decl{}
	for _, name := range []string{"rewrite.go", "magic.go", "op.go"} {
		for _, it := range parse(filepath.Join(build.Default.GOROOT, "src/cmd/compile/internal/ssa", name)).Decls {
			for _, name := range namesOf(it) {
				declared[name] = append(declared[name], it)
			}
		}
	}

	var needed []ast.Decl
	mentioned := map[string]bool{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch it := node.(type) {
		case *ast.SelectorExpr:
			ast.Inspect(it.X, visit)
			return false
		case *ast.Ident:
			mentioned[it.Name] = true
			needed = append(needed, declared[it.Name]...)
			delete(declared, it.Name)
		}
		return true
	}
	ast.Inspect(parse("helpers.go"), visit)
	clear(mentioned)
	for at := 0; at < len(needed); at++ {
		ast.Inspect(needed[at], visit)
	}

	fmt.Println("package main")
	for _, name := range []string{"fmt", "math", "math/big", "math/bits"} {
		if mentioned[path.Base(name)] {
			fmt.Printf("import %q\n", name)
		}
	}
	for _, it := range needed {
		if err := printer.Fprint(os.Stdout, positions, it); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}
