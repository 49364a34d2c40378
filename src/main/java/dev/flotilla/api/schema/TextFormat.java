package dev.flotilla.api.schema;

import java.util.regex.Pattern;

/** The forms that text fields take, as expressions that Java and the API server read alike. */
public enum TextFormat {
    LABEL_KEY("a label key", 317, "(" + Parts.LABEL + "([.]" + Parts.LABEL + ")*/)?" + Parts.NAME),
    LABEL_VALUE("a label value", 63, "(" + Parts.NAME + ")?"),
    DOMAIN("a domain name of at least three parts", 253, Parts.LABEL + "([.]" + Parts.LABEL + "){2,}"),
    VERSION("a version name", 63, "[a-z]([-a-z0-9]*[a-z0-9])?"),
    WORD("a name", 253, "[^ ]+"),
    POINTER("a JSON pointer, which starts with /", 4096, "(/.*)?"),
    FIELD_PATH("a path such as /spec/replicas", 512, "/.+"),
    ENDPOINT("a URL with a host and no user, query or fragment", 2048, "[A-Za-z][-+.A-Za-z0-9]*" + Parts.LOCATION),
    HTTPS_URL("an https URL with a host and no user, query or fragment", 2048, "https" + Parts.LOCATION),
    PROXY("an http, https or socks5 URL", 2048, "(https?|socks5)://.+"),
    BASE64("base64", 1 << 20, "[A-Za-z0-9+/=\\r\\n]*");

    private static final class Parts {
        static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
        static final String NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
        static final String LOCATION = "://[^/?#@ ]+(/[^?#]*)?";
    }

    private final String description;
    private final int maxLength;
    private final Pattern pattern;

    TextFormat(String description, int maxLength, String expression) {
        this.description = description;
        this.maxLength = maxLength;
        this.pattern = Pattern.compile(expression);
    }

    public String description() {
        return description;
    }

    public int maxLength() {
        return maxLength;
    }

    /** Without anchors. */
    public String expression() {
        return pattern.pattern();
    }

    public boolean accepts(String text) {
        return text.length() <= maxLength && pattern.matcher(text).matches();
    }
}
