package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// apiClient reads ResourceClaims. That is too little to be worth the build time of client-go.
type apiClient struct {
	server string
	token  string
	client *http.Client
}

type allocatedDevice struct {
	Request, Pool, Device string
}

func newAPIClient(server, credentials string) (*apiClient, error) {
	certificate, err := os.ReadFile(filepath.Join(credentials, "ca.crt"))
	if err != nil {
		return nil, err
	}
	token, err := os.ReadFile(filepath.Join(credentials, "token"))
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	return &apiClient{server: server, token: strings.TrimSpace(string(token)), client: &http.Client{Transport: transport}}, nil
}

func (a *apiClient) allocatedDevices(ctx context.Context, namespace, name string) ([]allocatedDevice, error) {
	url := fmt.Sprintf("%s/apis/resource.k8s.io/v1/namespaces/%s/resourceclaims/%s", a.server, namespace, name)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("reading claim %s/%s: %s", namespace, name, response.Status)
	}
	var claim struct {
		Status struct {
			Allocation struct {
				Devices struct{ Results []allocatedDevice }
			}
		}
	}
	err = json.NewDecoder(response.Body).Decode(&claim)
	return claim.Status.Allocation.Devices.Results, err
}
