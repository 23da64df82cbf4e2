from diffchunk import Revisions
from diffchunk.api.checks.slips import slips_in

VALUE = "q7Rm2" + "Zx9LpW4vK8t"
REAL = {
    ".env.local": f"DEBUG=1\nAWS_SECRET_ACCESS_KEY={VALUE}\n",
    "api/.env": f"\ufeffexport DB_PASSWORD='{VALUE}'  # mine\r\n",
    "prod.env": f"DATABASE_URL=postgres://app:{VALUE}@db/app\n",
    "hook.env": f"CHAT=https://chat.internal/hooks/{VALUE * 2}\n",
    "lines.env": f'A="\n{VALUE}key={VALUE}"\n',
    "phrase.env": 'DB_PASSWORD="$horse battery staple"\n',
    ".npmrc": f"//registry.example.com/:_authToken={VALUE}\n",
    ".netrc": f"machine example.com login me password {VALUE}\n",
    ".git-credentials": f"https://me:{VALUE}@example.com\n",
    ".aws/credentials": f"[default]\naws_secret_access_key = {VALUE}\n",
    "client_secret_1.json": f'{{"web":{{"client_id":"1","client_secret":"{VALUE}"}}}}',
    "config/secrets.yml": f"production:\n  secret_key_base: {VALUE}\n",
    "prod.tfvars": f'db_password = "{VALUE}"\n',
    "config/master.key": VALUE,
    ".pgpass": f"db:5432:app:me:{VALUE}\n",
    "android/release.jks": b"\xfe\xed\0\0",
    "windows/.env": f"API_KEY={VALUE}\n".encode("utf-16"),
    "token.json": f'{{"user":{{"refresh_token":"{VALUE}"}}}}',
    ".docker/config.json": f'{{"auths":{{"host":{{"auth":"{VALUE}"}}}}}}',
    ".env.test.local": f"STRIPE=sk_live_{VALUE}\n",
    "local.settings.json": f'{{"Values": {{"Db": "Server=db;User=me;Password={VALUE}"}}}}',
    "k8s/db-secret.yaml": f"kind: Secret\ndata:\n  password: {VALUE}\n",
    "me_accessKeys.csv": f"Access key ID,Secret access key\nAKIA{VALUE.upper()},{VALUE}\n",
}
HARMLESS = {
    ".env.example": f"API_KEY={VALUE}\n",
    "examples/app/.env": f"API_KEY={VALUE}a\n",
    "tests/data/.env": f"API_KEY={VALUE}b\n",
    "locales/en/credentials.json": '{"password": "Passwort"}',
    "a/.env": f"API_KEY=\nTOKEN=your-token-here\nDB_PASSWORD=${{PASSWORD}}\n# OLD_KEY={VALUE}\nSECRET=changeme\n",
    "b/.env": f"NEXT_PUBLIC_MAP_KEY={VALUE}\nTOKEN_TTL=86400000\nDB=postgres://postgres:postgres@db/app\nKEY_PATH=/a/b\n",
    "c/.env": f"SHEET_ID={VALUE * 2}\nAUTH=https://login.example.com\nTOKEN=$OTHER_TOKEN\nTLS_KEY=./tls/site\n",
    "c/.npmrc": "//registry.example.com/:_authToken=${NPM_TOKEN}\nalways-auth=true\n",
    "c/secrets.yaml": f"password: ENC[AES256_GCM,data:{VALUE},type:str]\n",
    "android/debug.keystore": b"\xfe\xed\0\1",
    "settings.py": f"API_KEY = '{VALUE}'\n",
    "d/.env": "SECRET_NAME=prod-db-1\nKMS_KEY_ID=alias/prod1\n",
    "d/secret.yaml": f"kind: SealedSecret\nspec:\n  encryptedData:\n    password: {VALUE}\n",
}


def test_files_with_real_values_are_found_and_no_others(repo, navigator):
    repo.commit({"old/.env": "A=1\n"})
    repo.commit(REAL | HARMLESS | {"old/.env": "A=2\n"})
    found = slips_in(navigator.open(Revisions(repo.path, "HEAD")))
    assert {slip.place for slip in found} == set(REAL)
    assert found[0].text == "file of secrets: it sets aws_secret_access_key"
    assert VALUE not in repr(found)
