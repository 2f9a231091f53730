package mockserver_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/mockserver"
)

func show(response *http.Response, err error) {
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	fmt.Println(response.StatusCode, string(body))
}

func ExampleStart() {
	var t *testing.T // In a test, use its own.

	mock := mockserver.Start(t, mockserver.Options{Faults: []string{"error-503:times=1"}})
	show(http.Get(mock.URL + "/models")) // 503
	show(http.Get(mock.URL + "/models")) // 200
}

func ExampleNew() {
	mock, err := mockserver.New(mockserver.Options{Instant: true})
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(mock)
	defer server.Close()
	defer mock.Close()

	show(http.Post(server.URL+"/tools/calculator", "application/json", strings.NewReader(`{"expression": "6 * 7"}`)))
	// Output: 200 {"result":42}
}

func ExampleOptions() {
	mock, err := mockserver.New(mockserver.Options{
		BasePath: "/api/v1",
		Token:    "example-token",
		Timing:   mockserver.Timing{LatencyMs: new(200.0), TokensPerSecond: new(10.0)},
	})
	if err != nil {
		log.Fatal(err)
	}
	answer := httptest.NewRecorder()
	mock.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/api/v1/models", nil))
	fmt.Println(answer.Code, answer.Header().Get("WWW-Authenticate"))
	// Output: 401 Bearer realm="mcpconform"
}

func ExampleServer_Serve() {
	mock, err := mockserver.New(mockserver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		show(http.Get(mock.BaseURL(listener.Addr()) + "/resources/weather://san-francisco"))
	}()
	if err := mock.Serve(ctx, listener); err != nil {
		log.Fatal(err)
	}
	// Output: 200 {"temperature":72,"conditions":"sunny"}
}

func ExampleServer_ServeStdio() {
	mock, err := mockserver.New(mockserver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	in := strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`)
	if err := mock.ServeStdio(context.Background(), in, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{}}
}

func ExampleServer_Reload() {
	folder, _ := os.MkdirTemp("", "mock")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "mock.yaml")
	_ = os.WriteFile(path, []byte(mockserver.StarterConfig()), 0o600)
	mock, err := mockserver.New(mockserver.Options{ConfigFile: path})
	if err != nil {
		fmt.Println(err)
		return
	}

	_ = os.WriteFile(path, []byte("activeModel: gpt-5"), 0o600)
	fmt.Println(strings.TrimPrefix(mock.Reload().Error(), path))
	// Output: :1: there is no model "gpt-5"
}

func ExampleServer_Watch() {
	mock, err := mockserver.New(mockserver.Options{ConfigFile: "mock.yaml"})
	if err != nil {
		log.Fatal(err)
	}
	go mock.Watch(context.Background(), func(err error) {
		if err != nil {
			log.Printf("still serving the last good configuration: %v", err)
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:3000", mock))
}

func ExampleFaults() {
	for _, fault := range mockserver.Faults() {
		if fault.Name == "stream-drop" {
			fmt.Println(fault.Description, fault.Legality, fault.Trips)
		}
	}
	// Output: The connection is dropped in mid-stream. breaks-must [inference.stream.ends]
}

func ExampleStarterConfig() {
	if err := os.WriteFile("mock.yaml", []byte(mockserver.StarterConfig()), 0o600); err != nil {
		log.Fatal(err)
	}
}

func ExampleConfigSchema() {
	// An editor can check and complete a configuration with this file.
	if err := os.WriteFile("mock.schema.json", mockserver.ConfigSchema().JSON(), 0o600); err != nil {
		log.Fatal(err)
	}
}
