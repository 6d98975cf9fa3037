"""A real WordPress and a real Ghost on loopback, for the opt-in tests. See docs/release.md."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

from tests.delivery.blogs import GhostBlog, WordPressBlog

WP_CONFIG = """<?php
define('DB_NAME', 'wordpress'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', '127.0.0.1:%(database)d'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%(url)s'); define('WP_SITEURL', '%(url)s');
define('WP_ENVIRONMENT_TYPE', 'local');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
function wp_mail() { return true; }
$table_prefix = 'wp%(pretty)d_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
# An author, whose HTML WordPress filters, is the least role that can publish.
WP_INSTALL = """
define('WP_INSTALLING', true);
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Test', 'admin', 'admin@blog.test', false, '', wp_generate_password());
wp_delete_post(1, true);
update_option('permalink_structure', '%s'); delete_option('rewrite_rules');
$user = wp_insert_user(['user_login' => 'author', 'user_pass' => wp_generate_password()]);
(new WP_User($user))->set_role('author');
$made = WP_Application_Passwords::create_new_application_password($user, ['name' => 'test']);
echo "\\n", $made[0];
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(command, folder, ready, **options):
    log = folder / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while not ready():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.3)
            yield
        finally:
            process.terminate()


def answers(url):
    try:
        return httpx.get(url, timeout=60).is_success
    except httpx.TransportError:
        return False


@contextmanager
def mariadb(folder):
    port = free_port()
    common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    install = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal"]
    subprocess.run(install, check=True, capture_output=True)
    server = ["mariadbd", *common, "--bind-address=127.0.0.1", f"--port={port}"]
    server += [f"--socket={folder}/socket", "--innodb-flush-log-at-trx-commit=0"]
    create = ["mariadb", "--no-defaults", "-h127.0.0.1", f"-P{port}", "-uroot", "-e"]
    create += ["create database wordpress; create database ghost character set utf8mb4"]
    with running(
        server, folder, lambda: not subprocess.run(create, capture_output=True).returncode
    ):
        yield port


@contextmanager
def wordpress(source, folder, database, pretty=True):
    site, address = folder / "site", f"127.0.0.1:{free_port()}"
    url = f"http://{address}"
    subprocess.run(["cp", "-rL", source, site], check=True)
    (site / "wp-config.php").write_text(
        WP_CONFIG % {"database": database, "url": url, "pretty": pretty}
    )
    install = WP_INSTALL % ("/%postname%/" if pretty else "")
    installed = subprocess.check_output(["php", "-r", install], cwd=site, text=True)
    with running(
        ["php", "-S", address, "-t", site], folder, lambda: answers(f"{url}/?rest_route=/")
    ):
        yield WordPressBlog(url, f"author:{installed.splitlines()[-1]}")


@contextmanager
def ghost(source, folder, database):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    shutil.copytree(f"{source}/content", folder / "content")
    settings = {
        # Ghost checks for updates and reports to its makers only in production and development.
        "NODE_ENV": "offline",
        "privacy__useTinfoil": "true",
        "url": url,
        "server__port": str(port),
        "paths__contentPath": str(folder / "content"),
        "database__client": "mysql",
        "database__connection__host": "127.0.0.1",
        "database__connection__port": str(database),
        "database__connection__user": "root",
        "database__connection__database": "ghost",
        "mail__transport": "stub",
        "sendWelcomeEmail": "false",
        "security__staffDeviceVerification": "false",
    }
    api = f"{url}/ghost/api/admin"
    options = {"cwd": source, "env": os.environ | settings}
    with running(["node", "index.js"], folder, lambda: answers(f"{api}/site/"), **options):
        yield GhostBlog(url, _admin_key(api, url))


def _admin_key(api, origin):
    email, password = "owner@blog.test", os.urandom(12).hex()
    with httpx.Client(base_url=api, headers={"origin": origin}, timeout=120) as client:
        owner = {"name": "Owner", "email": email, "password": password, "blogTitle": "Test"}
        client.post("authentication/setup/", json={"setup": [owner]}).raise_for_status()
        client.post("session/", json={"username": email, "password": password}).raise_for_status()
        made = client.post("integrations/?include=api_keys", json={"integrations": [{"name": "t"}]})
    keys = made.raise_for_status().json()["integrations"][0]["api_keys"]
    return next(key["secret"] for key in keys if key["type"] == "admin")
