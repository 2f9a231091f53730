// An ordinary server on mcp-go, with its defaults: mcp-go stdio|streamable-http|sse [PORT].
package main

import (
	"context"
	"flag"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type parcel struct {
	KG float64 `json:"kg"`
}

type quote struct {
	EUR float64 `json:"eur"`
}

func main() {
	shop := server.NewMCPServer("shop", "1.0.0")
	shop.AddTool(
		mcp.NewTool("quote", mcp.WithDescription("Quotes the shipping of a parcel."), mcp.WithInputSchema[parcel](), mcp.WithOutputSchema[quote]()),
		mcp.NewStructuredToolHandler(func(_ context.Context, _ mcp.CallToolRequest, p parcel) (quote, error) { return quote{2 * p.KG}, nil }))
	read := func(_ context.Context, r mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: r.Params.URI, Text: "Nine to five"}}, nil
	}
	shop.AddResource(mcp.NewResource("shop://hours", "hours"), read)
	shop.AddResourceTemplate(mcp.NewResourceTemplate("shop://branches/{number}/hours", "branch hours"), read)
	shop.AddPrompt(mcp.NewPrompt("greet", mcp.WithArgument("name", mcp.RequiredArgument())),
		func(_ context.Context, r mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			greeting := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent("Greet "+r.Params.Arguments["name"]+"."))
			return mcp.NewGetPromptResult("Greets a customer.", []mcp.PromptMessage{greeting}), nil
		})

	flag.Parse()
	var err error
	switch address := "127.0.0.1:" + flag.Arg(1); flag.Arg(0) {
	case "streamable-http":
		err = server.NewStreamableHTTPServer(shop).Start(address)
	case "sse":
		err = server.NewSSEServer(shop).Start(address)
	default:
		err = server.ServeStdio(shop)
	}
	if err != nil {
		log.Fatal(err)
	}
}
