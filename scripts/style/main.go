// Style reports compressed Go that golangci-lint has no rule for, by walking the syntax of the files that it is given.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"slices"
)

func main() {
	log.SetFlags(0)
	status := 0
	for _, path := range os.Args[1:] {
		problems, err := check(path)
		if err != nil {
			log.Fatal(err)
		}
		for _, problem := range problems {
			fmt.Println(problem)
			status = 1
		}
	}
	os.Exit(status)
}

func check(path string) (problems []string, err error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, 0)
	if err != nil {
		return nil, err
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if problem := problemOf(node, positions); problem != "" {
			problems = append(problems, fmt.Sprintf("%v: %s", positions.Position(node.Pos()), problem))
		}
		return true
	})
	return problems, nil
}

func problemOf(node ast.Node, positions *token.FileSet) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		if node.Init != nil && !feeds(node.Init, node.Cond) {
			return "the initialiser must be one assignment whose result the condition tests"
		}
	case *ast.CompositeLit:
		if mapType, ok := node.Type.(*ast.MapType); ok && types.ExprString(mapType.Key) == "bool" {
			return "write an if, not a map[bool]"
		}
	case *ast.BlockStmt:
		for i := 1; i < len(node.List); i++ {
			if positions.Position(node.List[i-1].End()).Line == positions.Position(node.List[i].Pos()).Line {
				return "write one statement to a line"
			}
		}
	}
	return ""
}

// feeds reports whether the statement assigns the results of one expression, and the condition uses one of them.
func feeds(statement ast.Stmt, condition ast.Expr) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) > 1 {
		return false
	}
	for node := range ast.Preorder(condition) {
		used, ok := node.(ast.Expr)
		isUsed := func(result ast.Expr) bool { return types.ExprString(result) == types.ExprString(used) }
		if ok && slices.ContainsFunc(assignment.Lhs, isUsed) {
			return true
		}
	}
	return false
}
