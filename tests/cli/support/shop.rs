//! A small web shop: enough files that a ranking means something.

use serde_json::{Value, json};

use super::Sandbox;

const FILES: &str = r#"
    --- README.md
    # Shop
    A small web shop. Thanks to all who helped.
    --- src/api/session.py
    import hmac

    def load_session(request):
        return request.cookies.get("sid")

    def sign_cookie(value, key):
        """Sign the session cookie so that a client cannot forge it."""
        digest = hmac.new(key, value, "sha256").hexdigest()
        return value + "." + digest
    --- src/api/socket.py
    def close_channel(channel):
        channel.shutdown()

    def open_channel(address):
        transport = dial(address)
        transport.handshake()
        transport.heartbeat(interval=30)
        return transport
    --- src/api/routes.py
    def register_routes(app):
        if not self.config.routes:
            raise LookupError("no routes were configured")
        app.add("/cart", show_cart)
    --- src/billing/invoice.py
    class InvoicePrinter:
        def render_invoice(self, order):
            total = sum(line.price for line in order.lines)
            return f"total {total}"
    --- src/billing/refund.py
    def issue_refund(order):
        order.gateway.reverse(order.payment)
    --- src/store/cart.py
    def show_cart(user):
        return [item.title for item in user.basket]
    --- src/store/stock.py
    def reserve_stock(item, amount):
        item.warehouse.hold(amount)
    --- src/mail/outbox.py
    def deliver(letter):
        letter.smtp.send(letter.body)
    --- src/native/engine.rs
    fn start(&self) {
        if !self.config.quiet { a::b(*c) }
    }
    --- tests/test_session.py
    def test_sign_cookie():
        assert sign_cookie("a", "k").startswith("a.")
"#;

impl Sandbox {
    /// The shop, committed and indexed.
    pub fn shop() -> Self {
        Self::shop_with("")
    }

    /// The shop with more files, all there before the daemon starts, so that they teach nothing.
    pub fn shop_with(more_files: &str) -> Self {
        let shop = Self::with_files(FILES);
        shop.write_files(more_files);
        shop.commit("Start");
        shop.run(&["index"]).exits(0);
        shop
    }

    /// Records one whole task: a prompt, and edits of these files.
    pub fn teach(&self, session: &str, prompt: &str, paths: &[&str]) {
        self.record(&task(session, prompt, paths));
    }
}

/// The events of one task. An empty prompt is none.
pub fn task(session: &str, prompt: &str, paths: &[&str]) -> Vec<Value> {
    let prompt = (!prompt.is_empty()).then(|| json!({"session": session, "kind": "prompt", "text": prompt}));
    let edits = paths.iter().map(|path| json!({"session": session, "kind": "edit", "path": path}));
    prompt.into_iter().chain(edits).chain([json!({"session": session, "kind": "end"})]).collect()
}
