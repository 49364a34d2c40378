package dev.flotilla.server;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;

/** An agent's connection to its own cluster, for what it does there whether or not it leads. */
final class OwnMember implements AutoCloseable {
    private final Transport transport;
    private final Config kubeconfig;
    private final ApiServer server;

    OwnMember(Transport transport, Config kubeconfig) {
        this.transport = transport;
        this.kubeconfig = kubeconfig;
        server = connect();
    }

    ApiServer server() {
        return server;
    }

    /** A further connection, which its taker closes. */
    ApiServer connect() {
        return transport.connect(kubeconfig);
    }

    @Override
    public void close() {
        server.close();
    }
}
