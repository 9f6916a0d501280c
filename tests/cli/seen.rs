//! From what a person sees to the code: a text on screen, a printed message, and an address.

use serde_json::Value;

use crate::support::Sandbox;

fn results(repo: &Sandbox, query: &str) -> Vec<Value> {
    repo.find_with(query, &["--no-learn"])["results"].as_array().cloned().unwrap_or_default()
}

/// Checks the first result's file, and that its first span has the line that holds `code`.
#[track_caller]
fn leads_to(repo: &Sandbox, query: &str, path: &str, code: &str) {
    let results = results(repo, query);
    let line = repo.read(path).lines().position(|line| line.contains(code)).unwrap() as u64 + 1;
    let first = &results[0];
    assert_eq!(first["path"], path, "{query}: {results:#?}");
    assert!((first["line"].as_u64()..=first["end_line"].as_u64()).contains(&Some(line)), "{query}: {first:#}");
    assert!(is_by_a_hop(first), "{query}: {first:#}");
}

fn is_by_a_hop(result: &Value) -> bool {
    let why = result["why"].to_string();
    ["the key", "has the message", "handles ", "routes "].iter().any(|reason| why.contains(reason))
}

#[track_caller]
fn takes_no_hop(repo: &Sandbox, query: &str) {
    let results = results(repo, query);
    assert!(!results.iter().any(is_by_a_hop), "{query}: {results:#?}");
}

fn wiki() -> Sandbox {
    Sandbox::with_files(
        "--- lang/en/upkeep.php
         <?php
         return [
             'title' => 'Site Upkeep',
             'bin_empty' => 'Empty Bin',
             'bin_emptied' => 'Removed :count items from the bin of :name',
         ];
         --- lang/de/upkeep.php
         <?php
         // Don't translate the keys.
         return [
             'title' => 'Wartung',
             'bin_empty' => 'Papierkorb leeren',
             'bin_emptied' => ':count Einträge aus dem Papierkorb von :name entfernt',
         ];
         --- lang/de/shop.php
         <?php
         return ['bin_empty' => 'Der Korb ist leer'];
         --- views/upkeep.blade.php
         <h1>{{ trans('upkeep.title') }}</h1>
         <button>{{ trans('upkeep.bin_empty') }}</button>
         --- views/shop.blade.php
         <p>{{ trans('shop.bin_empty') }}</p>
         --- app/Sweeper.php
         <?php
         class Sweeper {
             function confirm() {
                 return ask(trans('upkeep.bin_empty'));
             }
         }
         --- app/Notices.php
         <?php
         function done() { return trans('upkeep.bin_emptied'); }
         --- app/Button.php
         <?php
         class Button {}",
    )
}

#[test]
fn a_translated_text_leads_to_the_uses_of_its_key_and_then_to_its_line() {
    let repo = wiki();
    for query in ["der Papierkorb leeren Button funktioniert nicht", "\"Papierkorb leeren\" does nothing"] {
        let results = results(&repo, query);
        let mut first: Vec<&str> = results[..2].iter().map(|result| result["path"].as_str().unwrap()).collect();
        first.sort_unstable();
        assert_eq!(first, ["app/Sweeper.php", "views/upkeep.blade.php"], "{query}");
        assert!(results[0]["why"].to_string().contains("uses bin_empty, the key of \\\"Papierkorb leeren\\\""));
        assert_eq!((&results[2]["path"], &results[2]["line"]), (&"lang/de/upkeep.php".into(), &5.into()));
    }
    leads_to(&repo, "da steht 12 eintrage aus dem papierkorb von Anna entfernt, falsch", "app/Notices.php", "trans");
    leads_to(&repo, "it says Removed 0 items from the bin of Anna", "app/Notices.php", "trans");
    leads_to(&repo, "the translation Papierkorb leeren is clumsy", "lang/de/upkeep.php", "Papierkorb leeren");
}

#[test]
fn words_that_a_label_happens_to_share_lead_nowhere() {
    let repo = wiki();
    for query in ["Fix crash on an empty bin", "Speed up Site Upkeep jobs", "empty bin", "Empty bin on a schedule"] {
        takes_no_hop(&repo, query);
    }
}

#[test]
fn every_format_of_catalog_is_read() {
    let cases = [
        ("locales/fr.json", r#"{"bin": {"all": "Vider la corbeille"}}"#, "a.vue", "$t('bin.all')"),
        ("locales/fr.json", r#"{"bin": {"all": "Vider la corbeille"}}"#, "a.tsx", "useT('bin'); t('all')"),
        ("locales/fr.json", r#"{"bin": {"all": "Vider la corbeille"}}"#, "a.ts", "t(`bin.${which}`)"),
        ("locales/fr/ui.json", r#"{"wipe_other": "Vider la corbeille"}"#, "a.ts", "t('ui:wipe')"),
        ("locales/fr.yml", "fr:\n  bin:\n    all: >\n      Vider la\n      corbeille\n", "a.erb", "t('bin.all')"),
        ("locales/fr.yml", "fr:\n  bin:\n    show:\n      all: Vider la corbeille\n", "bin/show.erb", "t('.all')"),
        ("messages_fr.properties", "bin.all = Vider la corbeille\n", "A.java", "get(\"bin.all\")"),
        ("po/fr.po", "msgid \"Wipe it\"\nmsgstr \"\"\n\"Vider la \"\n\"corbeille\"\n", "a.py", "_(\"Wipe it\")"),
        ("values-fr/strings.xml", "<string name=\"wipe\">Vider la corbeille</string>", "A.kt", "R.string.wipe"),
        ("fr.lproj/Localizable.strings", "\"bin.all\" = \"Vider la corbeille\";", "A.swift", "L(\"bin.all\")"),
        ("locales/fr/main.ftl", "bin-all =\n    .label = Vider la corbeille\n", "a.rs", "fl!(\"bin-all\")"),
        ("l10n/app_fr.arb", r#"{"binAll": "Vider la corbeille", "@binAll": {}}"#, "a.dart", "l10n.binAll"),
    ];
    for (catalog, entries, user, code) in cases {
        let repo = Sandbox::new();
        repo.write(catalog, entries);
        repo.write(user, format!("{code}\n"));
        repo.write("other.js", "list.wipe(); pick('all');\n");
        leads_to(&repo, "rien ne se passe avec vider la corbeille ce matin", user, code);
        assert!(!results(&repo, "Vider la corbeille").iter().any(|result| result["path"] == "other.js"), "{catalog}");
    }
}

#[test]
fn a_text_without_spaces_or_in_escapes_is_found() {
    let repo = Sandbox::with_files(
        r#"--- locales/zh-CN.json
           {"bin": {"all": "清空回收站"}}
           --- messages_ru.properties
           bin.title=\u041c\u043e\u044f \u043a\u043e\u0440\u0437\u0438\u043d\u0430
           --- a.js
           t("bin.all")
           --- B.java
           get("bin.title")"#,
    );
    leads_to(&repo, "点击清空回收站没有反应", "a.js", "bin.all");
    leads_to(&repo, "Моя корзина is cut off", "B.java", "bin.title");
}

#[test]
fn a_sentence_that_is_its_own_key_is_found_though_the_code_breaks_it() {
    let repo = Sandbox::with_files(
        r#"--- po/de.po
           msgid "A name of more than forty letters will not fit on the card."
           msgstr "Der Name passt nicht auf die Karte."
           --- card.py
           LONG = _("A name of more than forty letters will "
                    "not fit on the card.")"#,
    );
    leads_to(&repo, "Der Name passt nicht auf die Karte", "card.py", "LONG");
}

#[test]
fn a_broken_catalog_is_plain_text() {
    let repo = Sandbox::with_files("--- locales/de.json\n}]{\"a\" \"Papierkorb leeren \\\n--- a.js\nt('a')");
    assert_eq!(repo.find("Papierkorb leeren").first(), "locales/de.json");
    takes_no_hop(&repo, "Papierkorb leeren");
}

#[test]
fn a_printed_message_leads_to_its_format_string() {
    for hole in ["%ld", "%s", "{}", "{limit}", "${limit}", "#{limit}", "\\(limit)"] {
        let repo = Sandbox::with_files(
            "--- src/redirects.c
             // The maximum of redirects that are followed.
             int maximum_redirects_followed = 50;
             --- tests/expected.txt
             Maximum (50) redirects followed",
        );
        repo.write(
            "src/hop.c",
            format!("void hop() {{\n  step();\n  fail(\"Maximum ({hole}) redirects followed\");\n}}\n"),
        );
        for query in [
            "Maximum (50) redirects followed",
            "2031-04-02 10:11:12 [error] fetch: (47) Maximum (7) redirects followed",
            "why do I get maximum (20) redirects followed on login",
        ] {
            leads_to(&repo, query, "src/hop.c", "fail(");
            assert_eq!(results(&repo, query)[0]["line"], 3);
        }
        takes_no_hop(&repo, "Count the redirects followed");
    }
}

#[test]
fn an_address_leads_to_a_decorated_handler() {
    let repo = Sandbox::with_files(
        r#"--- api/baskets.py
           router = APIRouter(prefix="/lists")

           @router.get("/{id}/recipe/{recipe}")
           def show(id, recipe):
               pass

           @router.post(
               "/{id}/recipe/{recipe}",
           )
           def add(id, recipe):
               pass

           @router.get("/{id}")
           def one(id):
               pass

           @router.get("/shared")
           def everyones():
               pass
           --- api/menus.py
           @menus.route("/<int:id>/recipe/<recipe>", methods=["POST"])
           def plan(id, recipe):
               pass
           --- src/Till.java
           @RequestMapping("/orders")
           public class Till {
               @GetMapping
               List all() {}

               @DeleteMapping("/{id}")
               void cancel() {}
           }
           --- web/client.ts
           axios.post("/api/lists/:id/recipe/:recipe", body);
           api.post("/api/lists/:id/recipe/:recipe", { count });"#,
    );
    leads_to(&repo, "POST /api/lists/7f3a/recipe/91 returns 500", "api/baskets.py", "def add");
    leads_to(&repo, "https://shop.example/api/lists/7f3a/recipe/91?full=1 is slow", "api/baskets.py", "def show");
    leads_to(&repo, "GET /api/lists/7f3a", "api/baskets.py", "def one");
    leads_to(&repo, "GET /api/lists/shared", "api/baskets.py", "def everyones");
    leads_to(&repo, "POST /api/menus/3/recipe/91", "api/menus.py", "def plan");
    leads_to(&repo, "DELETE /orders/12 hangs", "src/Till.java", "void cancel");
    leads_to(&repo, "localhost:8080/orders is empty", "src/Till.java", "List all");

    takes_no_hop(&repo, "as in https://github.com/lists/shared");
    takes_no_hop(&repo, "it cannot write to /var/orders/12");
    takes_no_hop(&repo, "GET /invoices/12");
    takes_no_hop(
        &repo,
        &format!("Totals are off\n{}\nSee https://shop.example/orders", "It adds wrongly. ".repeat(20)),
    );
}

#[test]
fn an_address_leads_through_a_table_to_the_handler_that_it_names() {
    let repo = Sandbox::with_files(
        r#"--- routes/web.php
           <?php
           Route::prefix('staff')->group(function () {
               Route::put('/shelves/{slug}', [ShelfController::class, 'update'])->name('shelf');
           });
           --- app/ShelfController.php
           <?php
           class ShelfController {
               function update() {}
           }
           --- app/BookController.php
           <?php
           class BookController {
               function update() {}
           }
           --- config/routes.rb
           Rails.application.routes.draw do
             resources :albums do
               resources :photos
             end
           end
           --- app/controllers/photos_controller.rb
           class PhotosController
             def destroy
             end
           end
           --- site/urls.py
           urlpatterns = [path("surveys/", include("polls.urls"))]
           --- polls/urls.py
           urlpatterns = [
               path("<int:id>/tally/", views.count_votes, name="tally"),
           ]
           --- polls/views.py
           def count_votes(request):
               pass
           --- server/cart.js
           router.post("/coupons/:code", auth, (request, reply) => {
             reply.end();
           });
           --- mux.go
           func main() {
               mux.HandleFunc("GET /feeds/{name}", s.serveAtom)
           }
           --- atom.go
           func (s *Server) serveAtom() {}
           --- proto/notes.proto
           service Notes {
             rpc DropNote(Request) returns (Empty) {
               option (google.api.http) = {delete: "/v1/{name=notes/*}"};
             }
           }
           --- service/drop.go
           func (s *Service) DropNote() {}"#,
    );
    leads_to(&repo, "PUT /staff/shelves/old-maps", "app/ShelfController.php", "function update");
    assert_eq!(results(&repo, "PUT /staff/shelves/old-maps")[1]["path"], "routes/web.php");
    leads_to(&repo, "DELETE /albums/4/photos/9", "app/controllers/photos_controller.rb", "def destroy");
    leads_to(&repo, "/surveys/5/tally/ is wrong", "polls/views.py", "def count_votes");
    leads_to(&repo, "POST /cart/coupons/SPRING", "server/cart.js", "router.post");
    leads_to(&repo, "GET /feeds/anna", "atom.go", "serveAtom");
    leads_to(&repo, "DELETE /v1/notes/Xy7 gives 403", "service/drop.go", "DropNote");
    leads_to(&repo, "POST /acme.v1.Notes/DropNote gives 403", "service/drop.go", "DropNote");
}

#[test]
fn an_address_leads_to_a_file_by_its_folders() {
    let repo = Sandbox::with_files(
        "--- app/api/lists/[id]/route.ts
         export async function GET() {
           return one();
         }

         export async function POST() {
           return save();
         }
         --- app/(shop)/lists/[id]/page.tsx
         export default function Page() {}
         --- pages/g/_group/r/_slug/index.vue
         <template />
         --- src/routes/blog/[slug]/+page.svelte
         <h1 />
         --- app/routes/teams.$id.members.tsx
         export default function Members() {}",
    );
    leads_to(&repo, "POST /api/lists/7f3a returns 500", "app/api/lists/[id]/route.ts", "POST");
    leads_to(&repo, "http://localhost:3000/lists/7f3a is blank", "app/(shop)/lists/[id]/page.tsx", "Page");
    leads_to(&repo, "https://food.example/g/home/r/pea-soup", "pages/g/_group/r/_slug/index.vue", "template");
    leads_to(&repo, "/blog/hello-world has no title", "src/routes/blog/[slug]/+page.svelte", "h1");
    leads_to(&repo, "/teams/8/members", "app/routes/teams.$id.members.tsx", "Members");
}
