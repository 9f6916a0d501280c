;;; brainbox.el --- Find files with brainbox, which learns as you work  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "28.1"))
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `brainbox-find' and `brainbox-next' open files, and `brainbox-mode' reports the files that you visit and save.
;; Eglot runs one server for a buffer, so this package keeps a connection of its own and leaves Eglot to the language.

;;; Code:

(require 'jsonrpc)
(require 'subr-x)
(require 'url-util)

(defcustom brainbox-program "brainbox"
  "The brainbox program: a name on variable `exec-path', or a full path."
  :type 'string
  :group 'tools)

(defvar brainbox--connections (make-hash-table :test #'equal)
  "The server of each repository, by its root.")

(defvar-local brainbox--opened nil
  "The connection and the URI under which the server knows this buffer's text.")

(defun brainbox--uri (file)
  "Return the URI of FILE."
  (concat "file://" (mapconcat #'url-hexify-string (split-string (expand-file-name file) "/") "/")))

(defun brainbox--connection ()
  "Return the server for the current buffer, and start it if need be."
  (let* ((root (expand-file-name (or (locate-dominating-file default-directory ".git") default-directory)))
         (known (gethash root brainbox--connections)))
    (if (and known (jsonrpc-running-p known))
        known
      (puthash root (brainbox--start root) brainbox--connections))))

(defun brainbox--start (root)
  "Start a server for ROOT."
  (unless (executable-find brainbox-program)
    (user-error "Cannot find `%s': install brainbox, or set `brainbox-program'" brainbox-program))
  (let* ((name (format "brainbox %s" root))
         (connection (make-instance
                      'jsonrpc-process-connection
                      :name name
                      :process (lambda ()
                                 (make-process :name name :command (list brainbox-program "lsp") :noquery t
                                               :connection-type 'pipe :coding 'utf-8-emacs-unix
                                               :stderr (get-buffer-create (format "*%s stderr*" name)))))))
    (jsonrpc-request connection :initialize
                     `(:clientInfo (:name "emacs") :rootUri ,(brainbox--uri root) :capabilities ,(make-hash-table)))
    (jsonrpc-notify connection :initialized (make-hash-table))
    connection))

(defun brainbox--text ()
  "Return the whole buffer's text."
  (save-restriction
    (widen)
    (buffer-substring-no-properties (point-min) (point-max))))

(defun brainbox--notify (method &rest params)
  "Send METHOD with PARAMS to the server that knows this buffer.
A failure is only logged, since it must not get in the way of editing."
  (with-demoted-errors "brainbox: %S"
    (when (and brainbox--opened (jsonrpc-running-p (car brainbox--opened)))
      (jsonrpc-notify (car brainbox--opened) method params))))

(defun brainbox--focus (&rest _)
  "Report that the user has turned to the selected window's file."
  (with-current-buffer (window-buffer)
    (when (and buffer-file-name
               (not (file-remote-p buffer-file-name))
               (locate-dominating-file default-directory ".git"))
      (let ((opened (cons (brainbox--connection) (brainbox--uri buffer-file-name))))
        (unless (equal opened brainbox--opened)
          (setq brainbox--opened opened)
          (brainbox--open))
        (brainbox--notify :brainbox/didFocus :uri (cdr opened))))))

(defun brainbox--open ()
  "Give the server the text that the next save is compared with."
  (when brainbox--opened
    (brainbox--notify :textDocument/didOpen
                      :textDocument `(:uri ,(cdr brainbox--opened) :languageId "" :version 0 :text ,(brainbox--text)))))

(defun brainbox--save ()
  "Report a save.  The server works out which lines changed."
  (when brainbox--opened
    (let ((document `(:uri ,(cdr brainbox--opened) :version 0)))
      (brainbox--notify :textDocument/didChange :textDocument document :contentChanges `[(:text ,(brainbox--text))])
      (brainbox--notify :textDocument/didSave :textDocument document))))

(defun brainbox--close ()
  "Let the server drop this buffer's text."
  (brainbox--notify :textDocument/didClose :textDocument `(:uri ,(cdr brainbox--opened))))

(defun brainbox--label (found)
  "Return the line that stands for the result FOUND."
  (format "%s:%d  %.0f%%  %s" (plist-get found :path) (or (plist-get found :line) 1)
          (* 100 (plist-get found :confidence)) (or (plist-get found :symbol) "")))

(defun brainbox--places (found)
  "Return a result for each place in the result FOUND."
  (or (mapcar (lambda (span) `(:uri ,(plist-get found :uri) :path ,(plist-get found :path) ,@span))
              (plist-get found :spans))
      (list found)))

(defun brainbox--visit (answer)
  "Let the user choose among ANSWER's places, in their order.
Visit the choice and return it."
  (let* ((choices (or (mapcar (lambda (found) (cons (brainbox--label found) found))
                              (mapcan #'brainbox--places (plist-get answer :results)))
                      (user-error "brainbox: %s" (or (plist-get answer :note) "nothing found"))))
         (table (lambda (text predicate action)
                  (if (eq action 'metadata)
                      '(metadata (display-sort-function . identity) (cycle-sort-function . identity))
                    (complete-with-action action choices text predicate))))
         (label (completing-read (format-prompt "Open" (caar choices)) table nil t nil nil (caar choices)))
         (found (cdr (assoc label choices))))
    (find-file (decode-coding-string (url-unhex-string (string-remove-prefix "file://" (plist-get found :uri)) t)
                                     'utf-8))
    (when-let* ((line (plist-get found :line)))
      (goto-char (point-min))
      (forward-line (1- line)))
    found))

;;;###autoload
(defun brainbox-find (query)
  "Open one of the files that answer QUERY, and teach brainbox which one it was."
  (interactive "sFind: ")
  (let* ((connection (brainbox--connection))
         (found (brainbox--visit (jsonrpc-request connection :brainbox/find `(:query ,query)))))
    (jsonrpc-notify connection :brainbox/didChoose
                    `( :query ,query :uri ,(plist-get found :uri)
                       :line ,(plist-get found :line) :endLine ,(plist-get found :endLine)))))

;;;###autoload
(defun brainbox-next ()
  "Open one of the files that are likely to be needed next."
  (interactive)
  (brainbox--visit (jsonrpc-request (brainbox--connection) :brainbox/next
                                    `(:uri ,(and buffer-file-name (brainbox--uri buffer-file-name))))))

;;;###autoload
(define-minor-mode brainbox-mode
  "Tell brainbox which files you visit and save in git repositories."
  :global t
  :group 'tools
  (dolist (hook '((window-buffer-change-functions . brainbox--focus)
                  (window-selection-change-functions . brainbox--focus)
                  (after-revert-hook . brainbox--open)
                  (after-save-hook . brainbox--save)
                  (kill-buffer-hook . brainbox--close)))
    (funcall (if brainbox-mode #'add-hook #'remove-hook) (car hook) (cdr hook))))

(provide 'brainbox)
;;; brainbox.el ends here
