package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Headless Chromium, through the few WebDriver calls that the tests need. It can resolve no host but loopback. */
final class Browser implements AutoCloseable {
    static final String ENTER = "\uE007";
    static final String TAB = "\uE004";

    private static final int PHONE_WIDTH = 390;
    private static final int DESK_WIDTH = 1280;
    private static final int HEIGHT = 900;
    private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Process driver;
    private String base;

    Browser(Path folder) throws IOException {
        var arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,900",
                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            arguments.add("--no-sandbox");
        }
        Map<String, Object> options = Map.of(
                "goog:chromeOptions", Map.of("binary", Tools.find("chromium"), "args", arguments),
                "goog:loggingPrefs", Map.of("browser", "SEVERE"));
        Path log = folder.resolve("driver.log");
        driver = new ProcessBuilder(Tools.find("chromedriver"), "--port=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            base = "http://127.0.0.1:"
                    + soon().until(
                                    () -> STARTED.matcher(Files.readString(log))
                                            .results()
                                            .findFirst(),
                                    Optional::isPresent)
                            .orElseThrow()
                            .group(1)
                    + "/session";
            base += "/"
                    + call("POST", "", Map.of("capabilities", Map.of("alwaysMatch", options)))
                            .path("sessionId")
                            .asString();
        } catch (RuntimeException | AssertionError failure) {
            driver.destroy();
            throw failure;
        }
    }

    void open(URI address) {
        call("POST", "/url", Map.of("url", address.toString()));
    }

    JsonNode evaluate(String expression) {
        return call("POST", "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
    }

    String text() {
        return text("body");
    }

    void awaitText(String... parts) {
        awaitTextIn("body", parts);
    }

    void awaitTextIn(String selector, String... parts) {
        soon().untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    void click(String selector) {
        JsonNode element = call("POST", "/element", Map.of("using", "css selector", "value", selector));
        call("POST", "/element/" + element.iterator().next().asString() + "/click", Map.of());
    }

    /** Presses keys, wherever the focus is. */
    void type(String keys) {
        List<Map<String, String>> presses = keys.codePoints()
                .mapToObj(Character::toString)
                .flatMap(key ->
                        Stream.of(Map.of("type", "keyDown", "value", key), Map.of("type", "keyUp", "value", key)))
                .toList();
        call(
                "POST",
                "/actions",
                Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", presses))));
    }

    /** Uncaught exceptions and breaches of the content policy since the last call, but not refused requests. */
    List<String> errors() {
        return call("POST", "/se/log", Map.of("type", "browser"))
                .valueStream()
                .filter(entry -> !entry.path("source").asString("").equals("network"))
                .map(entry -> entry.path("message").asString())
                .toList();
    }

    /** The text of the first element that a selector finds; empty if it finds none. */
    String text(String selector) {
        return evaluate("document.querySelector(%s)?.innerText ?? ''".formatted(Json.text(selector)))
                .asString();
    }

    /** Waits until an element is there, and clicks it. */
    void press(String label) {
        String selector = "[aria-label=" + Json.text(label) + "]:enabled";
        soon().until(() -> !text(selector).isEmpty());
        click(selector);
    }

    /** Makes every request whose address matches one of the patterns fail, until it is called with none. */
    void block(String... patterns) {
        devTools("Network.enable", Map.of());
        devTools("Network.setBlockedURLs", Map.of("urls", patterns));
    }

    /**
     * Checks that the page fits a phone. With {@code -Dflotilla.screenshots=true} it is also saved in {@code
     * target/screenshots}: light and dark, wide and narrow.
     */
    void look(String name) throws IOException {
        for (int width : List.of(PHONE_WIDTH, DESK_WIDTH)) {
            resize(width, HEIGHT);
            assertThat(evaluate(
                                    "[document.documentElement, ...document.querySelectorAll('.scroll, dialog .body')].every(each => each.scrollWidth <= each.clientWidth)")
                            .asBoolean())
                    .as("whether the page %s fits a width of %d", name, width)
                    .isTrue();
            if (Boolean.getBoolean("flotilla.screenshots")) {
                resize(
                        width,
                        Math.min(
                                2 * HEIGHT,
                                evaluate(
                                                "Math.max(document.body.scrollHeight, document.querySelector('dialog[open]') ? 700 : 0)")
                                        .asInt()));
                for (String theme : List.of("dark", "light")) {
                    evaluate("document.documentElement.dataset.theme = '" + theme + "'");
                    Files.write(
                            Files.createDirectories(Path.of("target", "screenshots"))
                                    .resolve(name + "-" + width + "-" + theme + ".png"),
                            Base64.getDecoder()
                                    .decode(call("GET", "/screenshot", null).asString()));
                }
                resize(width, HEIGHT);
            }
        }
    }

    private void resize(int width, int height) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    private void devTools(String command, Map<String, Object> parameters) {
        call("POST", "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    @Override
    public void close() {
        try {
            call("DELETE", "", null);
        } finally {
            driver.destroy();
            driver.onExit().join();
        }
    }

    private JsonNode call(String method, String path, Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(Duration.ofMinutes(1))
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(Json.text(body)))
                .build();
        return Tenant.ok(http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                        .join())
                .path("value");
    }
}
