package dev.flotilla.testing;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;

/** An HTTP proxy on loopback whose every tunnel leads to one port on loopback. It keeps what it was asked. */
public final class TunnelProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int target;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<String> lines = new CopyOnWriteArrayList<>();

    private interface Task {
        void run() throws IOException;
    }

    public TunnelProxy(ServerSocketFactory factory, int target) throws IOException {
        this.listener = factory.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        this.target = target;
        start(listener, () -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                sockets.add(client);
                start(client, () -> tunnel(client));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The request lines and headers so far. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    private void tunnel(Socket client) throws IOException {
        var head = new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.ISO_8859_1));
        for (String line = head.readLine(); line != null && !line.isEmpty(); line = head.readLine()) {
            lines.add(line);
        }
        try (var server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.ISO_8859_1));
            start(client, () -> server.getInputStream().transferTo(client.getOutputStream()));
            client.getInputStream().transferTo(server.getOutputStream());
        }
    }

    private static void start(Closeable afterwards, Task task) {
        var thread = new Thread(() -> {
            try (afterwards) {
                task.run();
            } catch (IOException closed) {
                // Either end may hang up.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
